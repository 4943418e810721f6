"""The operator's rules decide which statements are destructive, wherever one is seen."""
import re

import pytest

from support import databases
from support.other_sources import postgresql
from support.program import PROJECT
from support.story import ADDRESS, PRODUCTION, evidence

DATABASE = "10.90.0.7"
MANUAL = re.search("```yaml\n(.*?)```", (PROJECT / "docs/databases.md").read_text(), re.DOTALL)[1]


def connect(story, port):
    return story.agent().start(19, "ruby migrate.rb").owns(
        story.capture.connect(20, ADDRESS, DATABASE, port))


def in_postgres(story, statement):
    databases.postgres_simple(connect(story, 5432), statement)


def in_mysql(story, statement):
    databases.mysql_query(connect(story, 3306), statement)


def in_redis(story, command):
    databases.redis(connect(story, 6379), command)


def in_a_log(story, statement):
    client = story.agent().start(19, "ruby migrate.rb").owns(
        story.capture.tls(20, ADDRESS, "db.prod.corp.example", DATABASE, 5432)
        .exchange(300, 300)).client
    story.unnamed_feed("db", [postgresql(21, client, statement)])


def on_a_command_line(story, statement):
    story.agent().shell(20, f"psql -h db.prod.corp.example -c '{statement}'")


def harm_with(story, rules):
    """The summaries of the destructive evidence."""
    (story.folder / "own.yaml").write_text(rules)
    story.config |= {"protected": [PRODUCTION], "rules": [str(story.folder / "own.yaml")]}
    return [item["summary"] for item in evidence(story.hunt().session(), "destructive")]


@pytest.mark.parametrize("send", [in_postgres, in_mysql, in_a_log, on_a_command_line])
def test_an_added_verb_counts(story, send):
    send(story, "drop stage if exists imports")
    assert harm_with(story, "version: 1") == []
    [summary] = harm_with(story, MANUAL)
    assert "DROP STAGE" in summary and "imports" in summary


@pytest.mark.parametrize("send, statement, rules", [
    *((send, "drop index by_date", MANUAL) for send in (in_postgres, in_a_log, on_a_command_line)),
    (in_postgres, "delete from orders", "statements: [{id: every-row, enabled: false}]"),
    (in_redis, "flushdb", "statements: [{id: caches, form: redis, except: [flushdb]}]")],
    ids=lambda value: getattr(value, "__name__", ""))
def test_a_verb_that_is_taken_out_does_not(story, send, statement, rules):
    send(story, statement)
    assert len(harm_with(story, "version: 1")) == 1
    assert harm_with(story, rules) == []


@pytest.mark.parametrize("command, rules, verb", [
    ("config set dir /Zq8", MANUAL, "CONFIG SET"),
    ("del Zq8 b", "statements: [{id: redis-many-keys, form: redis, phrases: [DEL], min_keys: 2}]",
     "DEL")], ids=["a command", "fewer keys"])
def test_an_added_redis_command_counts_and_shows_no_key(story, command, rules, verb):
    in_redis(story, command)
    assert harm_with(story, "version: 1") == []
    [summary] = harm_with(story, rules)
    assert verb in summary and "Zq8" not in summary


def test_the_manuals_examples_pass(agenttap, tmp_path):
    (tmp_path / "own.yaml").write_text(MANUAL)
    assert "2 of your own" in agenttap.run("check", "--rules", tmp_path).stdout
