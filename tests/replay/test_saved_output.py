"""The triage commands that only read, on saved `--format json` output."""
import csv
import gzip
import io
import json

import pytest

from support.clock import DAY
from support.sensor import lines
from support.story import MISTRAL, OPENAI, PRODUCTION, Story

HOSTILE = ["=cmd|'/c calc'!A1", "+1", "-1", "@SUM(A1)", 'a,"b";=1', "x\x1b[2J\nFAKE", "\t=1",
           "caf\u00e9\u2028: [\U0001f600", "any*"]


class Saved:
    def __init__(self, story):
        self.story, self.hunted = story, story.json(*story.write())
        self.path = story.folder / "saved.jsonl"
        self.path.write_text(self.hunted.stdout)

    def run(self, *words, **options):
        return self.story.program.run(*words, "--from", self.path, **options)

    def json(self, *words):
        return self.run(*words, "--format", "json").records

    def show(self, host):
        return self.run("show", self.hunted.session(host=host)["id"]).stdout


def section(story, heading):
    return story.split(f"\n{heading}\n")[1].split("\n\n")[0].splitlines()


@pytest.fixture(scope="module")
def fleet(agenttap, tmp_path_factory):
    story = Story(agenttap, tmp_path_factory.mktemp("fleet"))
    story.config["protected"] = [PRODUCTION]
    story.approve(agent="claude-code", host="dev-02")
    worker = story.active_agent()
    for at, path in enumerate(["app/cart.rb", "db/schema.rb", "CLAUDE.md"]):
        worker.writes(20 + at, path)
    worker.start(30, "bash").start(31, "pytest -q")
    worker.start(40, "git push origin main")
    story.active_agent()
    story.agent(at=DAY, on=story.host(user="ben"))
    wrecker = story.agent("codex")
    story.call(10, wrecker, OPENAI)
    wrecker.start(20, "psql -h db.prod.corp.example -c 'DROP TABLE orders'")
    reader = story.host()
    reader.has_package(0, "docker-ce", "Docker")
    story.call(10, reader.start(0, "firefox"), "claude.ai")
    story.capture.lease(0, "10.20.9.9", "lab-pi")
    story.call(50, "10.20.9.9", MISTRAL)
    return Saved(story)


@pytest.fixture(scope="module")
def hostile(agenttap, tmp_path_factory):
    story = Story(agenttap, tmp_path_factory.mktemp("hostile"))
    for name in HOSTILE:
        agent = story.active_agent(on=story.host(name, user=name), cwd="/home/" + name)
        agent.writes(20, name + ".py")
    return Saved(story)


@pytest.mark.parametrize("options, hosts", [
    ("", "dev-04 dev-01 dev-03 lab-pi dev-02"),
    ("--pending", "dev-04 dev-01 dev-03 lab-pi"),
    ("--limit 2", "dev-04 dev-01"),
    ("--host DEV-0? --user ana --agent claude*", "dev-01 dev-02"),
    ("--host 10.20.9.*", "lab-pi"),
    ("--provider openai", "dev-04"),
    ("--signal publish", "dev-01"),
    ("--stage contact", "lab-pi"),
    ("--verdict benign", "dev-02"),
    ("--route isolate", "dev-04 dev-01"),
    ("--min-severity critical", "dev-04"),
    ("--since 2026-10-06", "dev-03"),
    ("--until 2026-10-05 --stage session", ""),
    ("--until 2026-10-06 --stage session", "dev-03"),
])
def test_sessions_are_filtered_and_the_most_urgent_come_first(fleet, options, hosts):
    found = fleet.json("sessions", *options.split())
    assert [session["host"] for session in found] == hosts.split()
    rows = fleet.run("sessions", *options.split()).stdout.splitlines()[1:-2]
    assert [row.split()[0] for row in rows] == [session["id"] for session in found]


def test_show_tells_the_whole_story(fleet):
    session, story = fleet.hunted.session(host="dev-01"), fleet.show("dev-01")
    assert session["reason"] in section(story, "Why this verdict")[0]
    timeline = "\n".join(section(story, "Timeline"))
    assert all(f"{item['summary']}  [{item['source']}:{item['record']}]" in timeline
               for item in session["evidence"])
    assert section(story, "Process tree") == [
        "  1002 claude  [harness, instructions, edits, llm]",
        "  |- 1003 bash",
        "  |  `- 1004 pytest -q  [validation]",
        "  `- 1005 git push origin main  [publish]"]
    [tie] = section(story, "How the address was tied to the host")
    assert "10.20.1.11" in tie and "[example-edr.jsonl:" in tie
    assert "it is for the host dev-02" in section(story, "Approval")[1]
    assert "encrypted-prompt-content" in section(story, "What could not be seen")[0]
    assert [line.split() for line in section(story, "What to review next")[:4]] == [
        ["Repository", "/home/ana/shop"], ["Instruction", "CLAUDE.md"], ["Schema", "db/schema.rb"],
        ["Source", "app/cart.rb"]]


def test_show_fits_other_kinds_of_session(fleet):
    assert "Covered by SEC-12" in fleet.show("dev-02")
    assert "orders-db (production), which may be damaged" in fleet.show("dev-04")
    assert "Isolating it needs --force" in fleet.show("lab-pi")


def test_an_alerts_id_finds_its_session(fleet):
    for alert in fleet.hunted.alerts:
        assert fleet.json("show", alert["id"][:10])[0]["id"] == alert["session"]
    assert "no session or alert" in fleet.run("show", "0" * 20, status=1).stderr
    assert "is no id" in fleet.run("show", "*", status=1).stderr


def test_an_ambiguous_id_is_refused(fleet, agenttap):
    twins = [{**session, "id": name, "session": name}
             for session, name in zip(fleet.hunted.sessions, ["abcd01", "abcd02"])]
    assert "2 sessions fit" in agenttap.run("show", "abcd", "--from", "-", stdin=lines(twins),
                                            status=1).stderr


def test_a_sinks_file_of_alerts_and_corrections_will_do(fleet, agenttap):
    moved, lowered = (fleet.hunted.session(host=host)["id"] for host in ("lab-pi", "dev-03"))
    correction = {"type": "correction", "schema": 1, "id": "c0ffee"}
    records = [*fleet.hunted.alerts, fleet.hunted.alerts[0],
               {**correction, "session": moved, "stage": None, "superseded_by": "abcdef"},
               {**correction, "session": lowered, "stage": "session", "verdict": "benign"}]
    found = agenttap.run("sessions", "--from", "-", "--format", "json",
                         stdin=gzip.compress(lines(records))).sessions
    assert {s["host"]: (s["stage"], s["verdict"]) for s in found} == {
        "dev-04": ("impact", "suspicious"), "dev-01": ("lifecycle", "suspicious"),
        "dev-03": ("session", "benign")}
    assert {s["prevalence"]["hosts"] for s in found if s["agent"] == "claude-code"} == {3}


def test_the_inventory_stacks_rare_ones_first(fleet):
    totals = [(row["kind"], row["name"], row["hosts"], row["rare"])
              for row in fleet.json("inventory", "--totals")]
    assert totals == [
        ("agent", "codex", 1, True), ("chat", "anthropic", 1, True),
        ("container-runtime", "docker-ce", 1, True), ("provider", "mistral", 1, True),
        ("provider", "openai", 1, True), ("provider", "anthropic", 2, True),
        ("agent", "claude-code", 3, False)]
    rows = fleet.json("inventory", "--kind", "agent")
    assert [(r["host"], r["user"], r["approved"], r["first_seen"][:10]) for r in rows] == [
        ("dev-04", "ana", 0, "2026-10-05"), ("dev-01", "ana", 0, "2026-10-05"),
        ("dev-02", "ana", 1, "2026-10-05"), ("dev-03", "ben", 0, "2026-10-06")]
    output = fleet.run("inventory", "--kind", "agent", "--format", "csv").stdout
    table = csv.DictReader(io.StringIO(output))
    assert [(row["host"], row["last_seen"]) for row in table] == [
        (row["host"], row["last_seen"]) for row in rows]
    text = fleet.run("inventory", "--kind", "agent").stdout.splitlines()
    assert text[1].split()[:5] == ["agent", "codex", "1", "rare", "dev-04"] and len(text) == 5


def test_a_draft_approves_what_was_seen_and_no_more(fleet, hostile):
    def verdicts_under_draft(saved):
        draft = saved.story.folder / "draft.yaml"
        draft.write_text(saved.run("inventory", "--draft-approvals").stdout)
        hunted = saved.story.program.hunt("-c", draft, *saved.story.write(), cwd=draft.parent)
        return {session["host"] for session in hunted.sessions if session["approval"]}

    assert verdicts_under_draft(fleet) == {"dev-01", "dev-03"}
    assert verdicts_under_draft(hostile) == {s["host"] for s in hostile.hunted.sessions} - {"any*"}


def test_allow_list_counts_hits_in_a_file(fleet):
    [entry] = fleet.json("allow", "list", "-c", fleet.story.folder / "agenttap.yaml")
    assert (entry["reason"], entry["hits"], entry["status"]) == ("SEC-12", 1, "used")


def test_cells_stay_text_in_a_spreadsheet(hostile):
    output = hostile.run("inventory", "--kind", "agent", "--format", "csv").stdout
    for delimiter in ",;":
        rows = list(csv.reader(io.StringIO(output, newline=""), delimiter=delimiter))
        assert len(rows) == 1 + len(HOSTILE)
        assert not [cell for row in rows for cell in row if cell.strip()[:1] in tuple("=+-@")]


def test_telemetry_cannot_drive_the_terminal(hostile):
    outputs = [hostile.run(command).stdout for command in ("sessions", "inventory")]
    outputs += [hostile.run("show", session["id"]).stdout for session in hostile.hunted.sessions]
    assert sum("FAKE" in output for output in outputs) == 3
    assert not any("\x1b" in output or "\nFAKE" in output for output in outputs)


def test_records_with_fields_of_the_wrong_type_crash_nothing(fleet, agenttap):
    session = fleet.hunted.session(host="dev-01")
    for odd in None, -7, "x", [None, 7, {}], {"a": []}:
        broken = [{**session, key: odd, "id": f"{n:08x}", "session": f"{n:08x}"}
                  for n, key in enumerate(set(session) - {"type", "schema"}, 1)]
        broken.append({**dict.fromkeys(session, odd), "type": "session", "schema": 1, "id": "ffff",
                       "session": "ffff"})
        for words in (["sessions"], ["sessions", "--format", "cef"], ["inventory"],
                      ["show", "ffff"], ["inventory", "--draft-approvals"]):
            assert agenttap.run(*words, "--from", "-", stdin=lines(broken)).stdout


def test_a_damaged_or_wrong_file_is_named(fleet, agenttap, tmp_path):
    cut = agenttap.run("sessions", "--from", "-", status=3,
                       stdin=fleet.hunted.stdout.encode() + b'{"type": "sess')
    assert "5 sessions" in cut.stdout and f"-:{len(fleet.hunted.records) + 1}:" in cut.stderr
    newer = json.dumps({**fleet.hunted.sessions[0], "schema": 2}).encode()
    for wrong in newer, fleet.run("sessions").stdout.encode():
        refusal = agenttap.run("sessions", "--from", "-", stdin=wrong, status=1)
        assert "--format json" in refusal.stderr
    absent = agenttap.run("inventory", "--from", tmp_path / "absent", status=1)
    assert "No such file" in absent.stderr
    assert "--from FILE" in agenttap.run("sessions", status=2).stderr


@pytest.mark.parametrize("words", [
    "sessions --stage high", "sessions --signal root", "sessions --since yesterday",
    "sessions --limit 0", "sessions --min-severity grave", "sessions dev-01", "show",
    "inventory --format ocsf", "inventory --kind host", "inventory --draft-approvals --totals",
    "allow add --agent a --reason x --expires 1d", "close abcd --as benign --note x",
    "isolate abcd --approved-by lead"])
def test_bad_usage(fleet, words):
    result = fleet.run(*words.split(), status=2)
    assert result.stderr and not result.stdout


def test_several_files_and_folders_are_read_together(fleet, agenttap, tmp_path):
    sessions = fleet.hunted.sessions
    (tmp_path / "days").mkdir()
    (tmp_path / "days/1.jsonl").write_bytes(lines(sessions[:2]))
    (tmp_path / "days/2.jsonl.gz").write_bytes(gzip.compress(lines(sessions[1:4])))
    (tmp_path / "days/report.html").write_text("<html>\n")
    (tmp_path / "3.jsonl").write_bytes(lines(sessions[4:]))
    for words in "--from days --from 3.jsonl", "--from days/1.jsonl days/2.jsonl.gz 3.jsonl":
        assert "5 sessions" in agenttap.run("sessions", *words.split(), cwd=tmp_path).stdout


def test_usage_counts_bytes_by_day_and_a_long_session_once(agenttap, tmp_path):
    story = Story(agenttap, tmp_path)
    agent = story.agent(at=DAY / 2)
    agent.start(DAY / 2, "npx -y @modelcontextprotocol/server-github")
    browser = agent.host.start(2, "firefox")
    for at, process, name, size in [(DAY / 2 + 9, agent, OPENAI, 50000),
                                    (DAY * 0.7, agent, OPENAI, 90000),
                                    (20, browser, "claude.ai", 70000)]:
        process.owns(story.capture.tls(at, agent.host.address, name)).exchange(size, 100).close()
    saved = Saved(story)

    def rows(*options):
        return [(row["user"], row["count"], round(row["bytes_out"], -4))
                for row in saved.json("inventory", "--kind", *options)]

    assert rows("agent") == rows("provider", "--unapproved") == [("ana", 1, 140000)]
    assert rows("agent", "--by-day") == [("ana", 1, 50000), ("ana", 1, 90000)]
    assert rows("agent", "--since", "2026-10-06") == [("ana", 1, 90000)]
    assert rows("chat") == [("ana", 1, 70000)]
    assert rows("mcp-server") == [("ana", 1, 0)]


def test_a_case_opens_on_the_session_that_shows_its_risk(agenttap, tmp_path):
    story = Story(agenttap, tmp_path)
    host = story.host()
    for at, command in [(100, "cat /home/ana/.aws/credentials"), (500, "pytest -q")]:
        agent = story.agent(at=at, on=host)
        agent.start(at + 1, command)
        agent.exits(at + 2)
    saved = Saved(story)
    later, risky = saved.json("sessions")
    assert later["severity"] == risky["severity"] and "credentials" in risky["signals"]
    assert [case["session"] for case in saved.json("cases")] == [risky["id"]]
