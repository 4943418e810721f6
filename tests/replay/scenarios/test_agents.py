"""Which processes are agents, on each operating system, and how editors differ."""
import pytest

from support.clock import MINUTE
from support.story import stages

CURSOR = "/Applications/Cursor.app/Contents/MacOS/Cursor"
CURSOR_BACK_END = "api2.cursor.sh"
NPM = "C:\\Users\\ana\\AppData\\Roaming\\npm\\node_modules"

AGENTS = [  # agent, executable, command line
    ("lemans", "/usr/bin/ruby", "ruby /usr/local/bin/lemans run --bench shop"),
    ("lemans", "/usr/bin/bundle", "bundle exec lemans run"),
    ("fable-agent", "/opt/fable/fable-agent", "fable-agent --ticket 7"),
    ("anthropic-agent", "/usr/bin/python3", "python3 /opt/bin/anthropic-agent"),
    ("claude-code", "/usr/local/bin/claude-code", "claude-code"),
    ("claude-code", "/Users/ana/.local/share/claude/versions/2.1.90", "2.1.90 --resume"),
    ("claude-code", "/usr/bin/node", "node --max-old-space-size=4096 --no-warnings "
     "/usr/lib/node_modules/@anthropic-ai/claude-code/cli.js"),
    ("claude-code", "/usr/bin/npx", "npx -y @anthropic-ai/claude-code@latest"),
    ("claude-code", "C:\\Users\\Ana Lee\\.local\\bin\\CLAUDE.EXE",
     '"C:\\Users\\Ana Lee\\.local\\bin\\CLAUDE.EXE" -c'),
    ("codex", "C:\\Program Files\\nodejs\\node.exe",
     f'"C:\\Program Files\\nodejs\\node.exe" "{NPM}\\@openai\\codex\\bin\\codex.js"'),
    ("codex", "/opt/homebrew/bin/codex", "codex exec 'ask claude and aider'"),
    ("aider", "/usr/bin/python3.12", "python3.12 -u -m aider --model sonnet"),
    ("aider", "/home/ana/.local/bin/uvx", "uvx --from aider-chat aider"),
    ("gemini-cli", "/usr/bin/node", "node /usr/lib/node_modules/@google/gemini-cli/dist/index.js"),
    ("goose", "/home/ana/.local/bin/goose", "goose session"),
    ("github-copilot-cli", "/usr/bin/node", "node /usr/lib/node_modules/@github/copilot/index.js"),
]

NAMESAKES = [
    "grep -r claude-code docs", "vim lemans.md", "cat /usr/local/bin/claude", "man aider",
    "git commit -m 'try claude'", "git clone https://git.corp.example/tools/lemans",
    "npm install -g @anthropic-ai/claude-code", "npm view @openai/codex", "pip install aider-chat",
    "which codex", "claudette", "/home/claude/bin/backup", "python3 /home/ana/aider/notes.py",
    "python3 report.py --tool aider", "node build.js claude", "ssh claude", "sudo -u claude ls",
    "/home/ana/go/bin/goose -dir db postgres up", "/usr/local/bin/copilot svc deploy",
    "tail -f /home/ana/.local/share/claude/versions/2.1.90", "docker pull lemans",
]


def test_agents_are_recognised_however_they_are_started(story):
    for number, (_, path, command) in enumerate(AGENTS):
        story.agent(command, on=story.host(f"pc-{number}"), path=path)
    found = {session["host"]: session["agent"] for session in story.hunt().sessions}
    assert {row[2]: found.get(f"pc-{number}") for number, row in enumerate(AGENTS)} == {
        command: agent for agent, _, command in AGENTS}


def test_a_mention_or_a_namesake_is_no_agent(story):
    for number, command in enumerate(NAMESAKES):
        story.agent(command, on=story.host(f"pc-{number}"))
    assert [NAMESAKES[int(session["host"][3:])] for session in story.hunt().sessions] == []


def test_a_keyword_names_its_agent_and_matches_whole_names_only(story):
    story.config["harness_keywords"] = ["corp-agent"]
    for command in ("corp-agent run", "python3 /opt/corp-agent", "corp-agent-updater",
                    "less corp-agent", "claude"):
        story.agent(command)
    assert [(host, agent) for host, agent, _ in stages(story.hunt())] == [
        ("dev-01", "corp-agent"), ("dev-02", "corp-agent"), ("dev-05", "claude-code")]


def test_an_installed_agent_is_no_session(story):
    story.host().has_package(0, "@anthropic-ai/claude-code")
    assert story.hunt().sessions == []


@pytest.fixture
def editor(story):
    return story.host().start(0, "Cursor", path=CURSOR)


def test_an_open_editor_is_inventory(story, editor):
    editor.writes(20, "CLAUDE.md")
    editor.start(5, "zsh -l").start(30, "pytest")
    result = story.hunt()
    assert result.sessions == result.alerts == []
    [inventory] = result.of_type("inventory")
    assert [(item["kind"], item["name"]) for item in inventory["items"]] == [
        ("editor", "cursor-ide")]


@pytest.mark.parametrize("owned", [True, False])
def test_what_happens_in_a_connected_editor_is_the_persons_work(story, editor, owned):
    story.call(10, editor if owned else editor.host, CURSOR_BACK_END)
    editor.writes(20, "cart.py")
    terminal = editor.start(5, "zsh -l")
    terminal.start(30, "pytest")
    terminal.start(40, "git push --force")
    terminal.start(50, "terraform destroy")
    result = story.hunt()
    assert result.session(agent="cursor-ide")["signals"] == ["harness", "llm"]
    assert [alert["stage"] for alert in result.alerts] == ["active"]


def test_what_runs_under_an_editors_agent_helper_is_the_agents(story):
    editor = story.host().start(0, "Windsurf",
                                path="/Applications/Windsurf.app/Contents/MacOS/Windsurf")
    helper = editor.start(2, "/Applications/Windsurf.app/Contents/Resources/app/extensions/"
                             "windsurf/bin/language_server_macos_arm")
    story.call(10, helper, "server.codeium.com")
    helper.writes(20, "cart.py")
    helper.shell(30, "pytest")
    assert stages(story.hunt()) == [("dev-01", "windsurf", "lifecycle")]


@pytest.mark.parametrize("at, stage", [(50, "lifecycle"), (40 * MINUTE, "active"),
                                       (-20 * MINUTE, "active")])
def test_what_an_editor_does_during_a_loop_is_the_agents(story, at, stage):
    editor = story.host(at=-2000).start(-1800, "Cursor", path=CURSOR)
    editor.owns(story.capture.tls(10, editor.host.address, CURSOR_BACK_END)).agent_loop(20).close()
    editor.writes(at, "cart.py")
    editor.start(at + 1, "zsh -l").start(at + 2, "pytest")
    assert stages(story.hunt()) == [("dev-01", "cursor-ide", stage)]


def test_an_agent_in_an_editors_terminal_is_its_own_session(story, editor):
    story.call(10, editor, CURSOR_BACK_END)
    agent = editor.start(5, "zsh -l").start(20, "claude")
    story.call(25, agent.host)
    agent.writes(30, "cart.py")
    agent.shell(40, "pytest")
    assert stages(story.hunt()) == [("dev-01", "claude-code", "lifecycle"),
                                    ("dev-01", "cursor-ide", "active")]


def test_an_editors_helper_processes_are_one_session(story, editor):
    for number, kind in enumerate(["Renderer", "GPU", "Plugin"]):
        name = f"Cursor Helper ({kind})"
        helper = editor.start(1 + number, name, path="/Applications/Cursor.app/Contents/Frameworks/"
                                                     f"{name}.app/Contents/MacOS/{name}")
        story.call(10 + number, helper, CURSOR_BACK_END)
    assert story.hunt().session()["counts"]["llm"] == 3


def test_an_editor_that_only_updates_itself_stays_inventory(story, editor):
    story.call(10, editor, "downloads.cursor.com")
    assert story.hunt().sessions == []
