"""What a session says in words, and the context that it cites."""
from support import databases
from support.clock import HOUR
from support.story import ADDRESS, ANTHROPIC, OPENAI, PRODUCTION, evidence

DATABASE = "10.90.0.5"


def test_the_summary_names_the_host_that_got_the_prompts(story):
    agent = story.agent("codex")
    story.call(1, agent, "chatgpt.com")
    agent.owns(story.capture.tls(5, ADDRESS, OPENAI).exchange(40_000, 900).close())
    assert f"is calling {OPENAI}" in story.hunt().session()["summary"]


def test_harm_from_an_address_during_its_loop_is_cited_and_gives_no_signal(story):
    story.config["protected"] = [PRODUCTION]
    story.capture.tls(10, ADDRESS, ANTHROPIC).agent_loop().close()
    for at, address, table in (25, ADDRESS, "orders"), (25, "10.20.1.77", "theirs"), (
            HOUR / 2, ADDRESS, "later"):
        connection = story.capture.connect(at, address, DATABASE, 5432)
        databases.postgres_simple(connection, f"DROP TABLE {table}")
    session = story.hunt().session()
    assert [(item["object"], item["result"]) for item in evidence(session, None)
            if "object" in item] == [("orders", "succeeded")]
    assert (session["stage"], session["assets"]) == ("active", [])
    assert "During the loop, its address ran DROP TABLE orders" in session["summary"]


def test_a_loop_implies_llm_where_its_connection_went_to_an_earlier_run(story):
    first = story.agent()
    first.exits(100)
    connection = story.capture.tls(10, ADDRESS, ANTHROPIC).exchange(300, 300)
    connection.wait(200).agent_loop().close()
    looping = [s for s in story.hunt().sessions if "agent_loop" in s["signals"]]
    assert [("llm" in s["signals"], s["providers"]) for s in looping] == [(True, ["anthropic"])]


def test_a_statement_with_no_reply_is_only_tried(story):
    story.config["protected"] = [PRODUCTION]
    script = story.active_agent().shell(20, "ruby migrate.rb")
    connection = script.owns(story.capture.connect(21, ADDRESS, DATABASE, 5432))
    databases.postgres_simple(connection, "DROP TABLE orders", None)
    session = story.hunt().session()
    assert "tried to run DROP TABLE orders" in session["summary"]
    assert session["assets"][0]["result"] == "attempted"


def test_an_upload_to_a_chat_site_has_its_bytes_and_its_user(story):
    browser = story.host().start(0, "firefox")
    browser.owns(story.capture.tls(10, ADDRESS, "claude.ai").exchange(300_000, 900).close())
    [item] = story.hunt().of_type("inventory")[0]["items"]
    assert (item["kind"], item["user"]) == ("chat", "ana")
    assert 300_000 < item["bytes_out"] < 310_000
