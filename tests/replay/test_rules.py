"""Rule folders, and `agenttap check`."""
import re

import pytest

from support.capture import Capture
from support.program import PROJECT

TEARDOWN = """\
version: 1
commands:
  - id: shipit-teardown
    signal: destructive
    what: attempted to tear down an environment
    run: shipit env destroy !--plan
    match: [sudo shipit env destroy staging]
    no_match: [shipit env destroy --plan]
"""


@pytest.fixture
def check(agenttap, tmp_path):
    """Each text is the rule file of a folder of its own."""
    def run(*texts, command=None, options=(), **details):
        for number, text in enumerate(texts):
            (tmp_path / f"d{number}").mkdir(exist_ok=True)
            (tmp_path / f"d{number}/a.yaml").write_text(text)
            options = (*options, "--rules", f"d{number}")
        return agenttap.run("check", *options, *(["--command", command] if command else []),
                            cwd=tmp_path, **details)
    return run


def test_the_built_in_examples_pass(check):
    assert int(re.search(r"all (\d+) pass", check().stdout)[1]) > 1000


def test_every_built_in_rule_has_examples_of_both_kinds():
    for path in (PROJECT / "rules").glob("*.yaml"):
        for rule in re.split(r"(?m)^  - \{?id: ", path.read_text())[1:]:
            both = [" match:", " no_match:"]
            if " events:" in rule:
                both = ["gives: {"] + ["gives: nothing"] * ("skip:" in rule)
            if "label:" not in rule and "\n    words:" not in rule:
                assert all(kind in rule for kind in both), rule


def test_a_folder_adds_a_rule_and_its_examples_are_run(check):
    assert "1 of your own" in check(TEARDOWN).stdout
    assert "attempted to tear down an environment: eu (rule shipit-teardown)" in check(
        TEARDOWN, command="sh -c 'shipit env destroy eu'").stdout
    failed = check(TEARDOWN.replace(" !--plan", ""), status=2)
    assert 'd0/a.yaml:8: the rule "shipit-teardown" must not match' in failed.stderr


def test_a_later_folder_replaces_or_disables_by_id(check):
    disable = "commands: [{id: force-push, enabled: false}]"
    replace = "commands: [{id: force-push, signal: destructive, what: x, run: git push -f * main}]"
    rows = [((), "release/2", True), ((disable,), "main", False),
            ((disable, replace), "main", True),
            ((replace,), "release/2", False)]
    for texts, branch, flagged in rows:
        result = check(*texts, command=f"git push -f origin {branch}")
        assert ("destructive" in result.stdout) == flagged, texts
    assert "force-push" not in check(disable, options=["--list"]).stdout


def test_overriding_a_rule_fails_no_built_in_example(check):
    assert "pass" in check("launchers: [{id: sudo, enabled: false}]").stdout


def test_the_version_follows_content_only(check):
    def version(text, *options):
        return re.search(r"version (\w+)", check(text, options=options).stdout)[1]
    plain = version(TEARDOWN)
    assert plain == version("# a comment\n" + TEARDOWN.replace("staging", "qa"))
    assert plain != version(TEARDOWN.replace("tear down", "remove"))
    assert plain != version(TEARDOWN, "--set", "llm_domains=llm.corp.example")


def test_the_most_specific_name_wins(agenttap, tmp_path):
    (tmp_path / "a.yaml").write_text(
        "providers: [{id: corp, gateway: ['*.ai.corp.example'], site: [docs.ai.corp.example]}]")
    wanted = {"eu.ai.corp.example": ("corp", "gateway"), "docs.ai.corp.example": ("corp", "site"),
              "ai.corp.example": (None, None), "a.llm.example": ("custom", "api"),
              "api.openai.com": ("openai", "api"), "claude.ai": ("custom", "api")}
    capture = Capture()
    for name in wanted:
        capture.tls(0, "10.20.1.11", name)
    names = agenttap.decode("--rules", tmp_path, capture.write(tmp_path / "a.pcap"),
                            "--set", "llm_domains=llm.example,api.openai.com,claude.ai")
    assert {n["name"]: (n.get("provider"), n.get("kind")) for n in names} == wanted


@pytest.mark.parametrize("server", ["tcp-relay.example.org", "openssl.example.org",
                                    "tcpuser@relay.example.org"])
def test_a_server_may_start_like_one_of_socats_address_types(check, server):
    assert "exfiltration" in check(command=f"scp a.sql {server}:/tmp").stdout


def test_socats_address_type_is_no_server(check):
    assert ": a.example (rule" in check(command="socat -u FILE:a.db TCP4:a.example:9").stdout


def test_a_pattern_for_remote_mcp_servers_need_not_hold_mcp(check):
    assert "1 of your own" in check(
        "mcp_servers: [{id: corp, hosts: ['*.tools.corp.example'],"
        " match: [(host) jira.tools.corp.example], no_match: [(host) www.corp.example]}]").stdout


@pytest.mark.parametrize("text, words", [
    ("version: 2", "upgrade"),
    ("comands: []", 'did you mean "commands"'),
    ("commands: [{id: force-psuh, enabled: false}]", 'did you mean "force-push"'),
    ("agents: [{id: a, names: [a]}, {id: a, names: [b]}]", "already used at d0/a.yaml:1"),
    ("agents: [{id: a}]", "needs names"),
    ("agents: [{id: a, names: [/opt/a]}]", "under paths"),
    ("agents: [{id: a, shared_names: [a]}]", "namesakes"),
    ("providers: [{id: a, api: ['https://a.example']}]", "no scheme"),
    ("commands: [{id: a, signal: llm, what: b, run: c}]", "a signal that commands give"),
    ("commands: [{id: a, signal: publish, what: b, run: c d | e}]", "empty choice"),
    ("commands: [{id: a, signal: publish, what: b, run: c, excuses: [d]}]", 'no excuse "d"'),
    ("statements: [{id: a, form: redis}]", "needs phrases or except"),
    ("statements: [{id: a, form: sql-object, phrases: [DROP *]}]", "plain keywords"),
    ("statements: [{id: a, form: sql-object, except: [DROP  INDEX]}]", "one space"),
    (f"statements: [{{id: a, form: sql-server, phrases: [{'A' * 36}]}}]", "1 to 35"),
    (f"statements: [{{id: a, form: redis, phrases: [A], verb: {'A' * 48}}}]", "1 to 47"),
    ("statements: [{id: a, form: sql-rows, phrases: [MERGE]}]", "DELETE or UPDATE"),
    ("statements: [{id: a, form: redis, phrases: [CONFIG SET DIR]}]", "first argument"),
    ("statements: [{id: a, form: sql-rows, phrases: [DELETE], min_keys: 2}]", "the form redis"),
    ("secrets: [{id: a, regex: '(b'}]", "missing closing parenthesis"),
    ("thresholds: {nonsense: 1}", "unknown key")])
def test_an_error_names_file_line_and_fix(check, text, words):
    result = check(text, status=2)
    assert result.stderr.startswith("agenttap: d0/a.yaml:1: ") and words in result.stderr


def test_the_manuals_example_passes(check):
    example = re.search("```yaml\n(.*?)```", (PROJECT / "docs/rules.md").read_text(), re.DOTALL)[1]
    assert "2 of your own" in check(example).stdout


def test_the_manuals_tool_and_launcher_pass(check):
    page = (PROJECT / "docs/command-lines.md").read_text()
    assert "2 of your own" in check(re.search("```yaml\n(.*?)```", page, re.DOTALL)[1]).stdout
