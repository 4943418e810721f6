"""The configuration as people write and save it, and what they are told when it is wrong."""
import re

import pytest

from support.clock import offset
from support.feed import Feed
from support.program import PROJECT

CONFIG = """\
# Zoë's sensor
version: 1
harness_keywords:
  - corp-agent
approvals:
  - agent: corp-agent
    host: "dev-*"
    expires: 2026-12-31
    reason: Café
"""


@pytest.fixture
def check(agenttap, tmp_path):
    def run(text, *arguments, **options):
        (tmp_path / "a.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return agenttap.run("check", "-c", "a.yaml", *arguments, cwd=tmp_path, **options)
    return run


@pytest.fixture
def approval(agenttap, tmp_path):
    """The approval that covers corp-agent on dev-01 under a config."""
    feed = Feed()
    feed.host("dev-01").start(0, "corp-agent")
    path = feed.write(tmp_path / "feed.jsonl")

    def run(saved, *arguments):
        (tmp_path / "a.yaml").write_bytes(saved)
        return agenttap.hunt("-c", tmp_path / "a.yaml", *arguments, path).session()["approval"]
    return run


def test_the_shipped_example_is_valid_with_every_setting_switched_on(check, tmp_path):
    (tmp_path / "rules.d").mkdir()
    text = (PROJECT / "deploy/agenttap.yaml").read_text().replace("/etc/agenttap", str(tmp_path))
    check(text, "--list")
    result = check(re.sub("(?m)^#(?!#)", "", text), "--command", "kubectl -n prod-eu get pods")
    assert "asset orders-db" in result.stdout


SAVED = {
    "plain": CONFIG.encode(), "BOM": CONFIG.encode("utf-8-sig"), "UTF-16": CONFIG.encode("utf-16"),
    "UTF-16 without a BOM": CONFIG.encode("utf-16-be"),
    "CRLF": CONFIG.replace("\n", "\r\n").encode(), "no last line break": CONFIG.strip().encode(),
    "document marks": f"---\n{CONFIG}...\n---\n".encode(),
    "trailing blanks": CONFIG.replace("\n", " \t\n\n").encode(),
    "one item without a list": CONFIG.replace("\n  - corp-agent", " corp-agent").encode(),
    "a list as text": CONFIG.replace("\n  - corp-agent", " other, corp-agent").encode(),
    "a quoted number": CONFIG.replace("version: 1", "version: '1.0'").encode(),
    "empty keys": (CONFIG + "sinks:\nredis: ~\nfreezes: []\n").encode(),
    "another spelling of the date": CONFIG.replace("2026-12-31", "31 Dec 2026").encode(),
    "anchors and merges": """
        approvals:
          - &base {agent: other, host: "dev-*", expires: 2026-12-31, reason: Café}
          - {<<: *base, agent: &name corp-agent}
        harness_keywords: [*name]""".encode()}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_it_reads_the_same(approval, form):
    found = approval(SAVED[form])
    assert (found["agent"], found["host"], found["reason"], found["expires"]) == (
        "corp-agent", "dev-*", "Café", "2027-01-01T00:00:00.000000Z")


def test_a_time_ends_an_approval_at_that_instant(approval):
    found = approval(CONFIG.replace("2026-12-31", "2026-10-05T12:00:00+02:00").encode())
    assert offset(found["expires"]) == 3600


def test_set_overrides_the_file(approval):
    assert approval(CONFIG.encode(), "--set", "approvals.0.host=lab-*") is None
    assert approval(b"", "--set", "harness_keywords=a,corp-agent",
                    "--set", "approvals=[{user: ana, reason: b}]")["reason"] == "b"


LAUGHS = "a0: &a0 [x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 9))


@pytest.mark.parametrize("text, line, words", [
    ("site: a\nlookback: 3", 2, 'did you mean "lookback_days"'),
    ("approvals:\n  - agent: a\n    hots: b", 3, 'did you mean "host"'),
    ("site: a\nsite: b", 2, "duplicate key"),
    ("version: 2\nfuture: 1", 1, "upgrade"),
    ("limits:\n\tmemory: 1GiB", 2, "not tabs"),
    ("scope_hosts:\n  - *.corp.example", 2, "put quotes"),
    ("scope_hosts: [*dev]", 1, "put quotes"),
    ("scope_hosts: [a, b\nsite: c", 1, "close each ["),
    ("scope_hosts: [“dev-01”]", 1, "straight quotes"),
    ('state_dir: "C:\\state"', 1, "single quotes"),
    ("```yaml\nsite: a\n```", 1, "remove the ```"),
    ("site:\xa0a\nsensor: b", 2, "no-break"),
    ("site: a\n---\nsite: b", 3, "second YAML document"),
    ("site: a\n# caf\xe9\n".encode("latin-1"), 2, "UTF-8"),
    ("lookback_days: 0", 1, "from 1 to"),
    ("limits: {max_skew: 5}", 1, "a unit"),
    ("limits: {memory: lots}", 1, "512MiB"),
    ("llm_domains: [https://llm.example/v1]", 1, "no scheme"),
    ("llm_domains: ['*']", 1, "matches too much"),
    ("hosts: [{address: 10.0.0.1, role: dns}]", 1, "resolver"),
    ("protected: [{name: a, match: [10.90.0.0/33]}]", 1, "not an address"),
    ("protected: [{name: a, match: [10.90.*]}]", 1, "not an address"),
    ("protected: [{name: a}]", 1, '"match"'),
    ("sandboxes: [{name: a, allow: [b.example]}]", 1, "no members"),
    ("approvals: [{reason: a}]", 1, "would cover everything"),
    ("approvals:\n  - agent: a\n    user:", 3, "would approve any"),
    ("approvals:\n  - agent: a\n    provider: []", 3, "would approve any"),
    ("approvals: [{agent: a, expires: 01/02/2027}]", 1, "ambiguous"),
    ("approvals: [{agent: a, allow_signals: [publsh]}]", 1, 'did you mean "publish"'),
    ("freezes: [{from: 2027-01-02, to: 2026-01-01}]", 1, "ends before it starts"),
    ("sinks: [{type: splunk, url: splunk.example}]", 1, "https://"),
    ("redis: {password: a, password_env: B}", 1, "only one of"),
    ("a: " + "[" * 99, 1, "nested"),
    ("a: &a [*a]", 1, "no anchor"),
    (LAUGHS, 6, "too large")], ids=lambda value: str(value)[:30])
def test_an_error_names_file_line_and_fix(check, text, line, words):
    result = check(text, status=2)
    assert result.stderr.startswith(f"agenttap: a.yaml:{line}: ") and words in result.stderr


@pytest.mark.parametrize("text, arguments", [
    ("redis: {password:s3cr3t}", []), ("redis: redis://a:s3cr3t@b", []),
    ("sinks: [{type: 'https://a:s3cr3t@b'}]", []), ("sinks: [{type: splunk, url: s3cr3t}]", []),
    ("redis: {password: [s3cr3t]}", []), ("redis: {password: *s3cr3t}", []),
    ("", ["--set", "redis.pasword=s3cr3t"]), ("", ["--set", "redis://a:s3cr3t@b"])])
def test_an_error_shows_no_secret(check, text, arguments):
    assert "s3cr3t" not in check(text, *arguments, status=2).stderr


def test_the_environment_names_the_config_and_the_config_its_rules(agenttap, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/a.yaml").write_text("agents: [{id: helper, names: [corp-helper]}]")
    (tmp_path / "a.yaml").write_text("rules: [more]")
    (tmp_path / "empty.yaml").write_text("version: 1")
    feed = Feed()
    feed.host("dev-01").start(0, "corp-helper")
    hunt = ["hunt", "--format", "json", feed.write(tmp_path / "feed.jsonl")]
    options = {"cwd": tmp_path, "env": {"AGENTTAP_CONFIG": "a.yaml"}}
    assert agenttap.run(*hunt, **options).session()["agent"] == "helper"
    assert not agenttap.run(*hunt, "-c", "empty.yaml", **options).sessions


@pytest.mark.parametrize("date", ["2026-10-05", "20261005", "2026/10/05"])
def test_each_spelling_of_a_date_lasts_through_that_day(agenttap, approval, tmp_path, date):
    assert approval(CONFIG.replace("2026-12-31", date).encode(), "--until", date)
