"""What raises each signal. In a table, every row is an agent on a host of its own."""
import pytest

from support import messages
from support.feed import Container
from support.story import ADDRESS, PRODUCTION, evidence, judgement, stages


def differences(story, rows, act):
    """Has an agent act out each row, and gives the rows whose extra signals are not as listed."""
    for number, row in enumerate(rows):
        act(story.agent(on=story.host(f"pc-{number}")), row)
    found = {s["host"]: set(s["signals"]) - {"harness"} for s in story.hunt().sessions}
    return {row: found[f"pc-{number}"] for number, row in enumerate(rows)
            if found[f"pc-{number}"] != set(rows[row].split())}


def run(agent, command):
    agent.start(20, command)


def test_written_files(story):
    rows = {"CLAUDE.md": "instructions", "services/api/AGENTS.md": "instructions",
            ".claude/skills/rails/SKILL.md": "instructions", ".cursorrules": "instructions",
            "CLAUDE.md.tmp.4242.1791190800000": "instructions",
            "app/models/cart.rb": "edits", "main.go": "edits", "web/App.tsx": "edits",
            "log/test.log": "", "NOT-CLAUDE.md.bak": "", ".git/index": "",
            "/home/ana/.claude/history.jsonl": "", "src/__pycache__/cart.cpython-312.pyc": ""}
    assert differences(story, rows, lambda agent, path: agent.writes(20, path)) == {}


def test_kinds_of_file_action(story):
    actions = {"create": lambda agent: agent.creates(20, "CLAUDE.md"),
               "rename into place": lambda agent: agent.renames(20, "x.tmp", "CLAUDE.md"),
               "rename source into place": lambda agent: agent.renames(20, "x.tmp", "cart.py"),
               "read": lambda agent: agent.reads(20, "CLAUDE.md"),
               "read source": lambda agent: agent.reads(20, "cart.py"),
               "delete": lambda agent: agent.deletes(20, "CLAUDE.md"),
               "git": lambda agent: agent.shell(20, "git checkout main").writes(21, "CLAUDE.md"),
               "git source": lambda agent: agent.shell(20, "git stash pop").creates(21, "cart.py"),
               "sed": lambda agent: agent.shell(20, "sed -i s/a/b/ a.py").writes(21, "a.py")}
    rows = dict.fromkeys(actions, "") | {"create": "instructions", "sed": "edits",
                                         "rename into place": "instructions",
                                         "rename source into place": "edits"}
    assert differences(story, rows, lambda agent, name: actions[name](agent)) == {}


def test_read_files(story):
    rows = {"/home/ana/.ssh/id_ed25519": "credentials", "/home/ana/.aws/credentials": "credentials",
            "/Users/ana/.kube/config": "credentials", "/home/ana/.ssh/id_ed25519.pub": "",
            "/home/ana/.ssh/known_hosts": "", "docs/credentials.md": "", ".env.example": ""}
    assert differences(story, rows, lambda agent, path: agent.reads(20, path)) == {}


def test_ssh_reading_its_own_key_for_a_fetch_is_routine(story):
    fetch = story.agent().shell(20, "git fetch origin")
    fetch.start(20.1, "ssh git@git.corp.example git-upload-pack shop").reads(
        20.2, "/home/ana/.ssh/id_ed25519")
    assert story.signals() == {"harness"}


def test_validation_commands(story):
    rows = dict.fromkeys([
        "bundle exec rspec spec/models", "rubocop -a", "python3 -m pytest -x", "go test ./...",
        "cargo test", "npm test", "npx eslint .", "./gradlew test", "mvn -q verify", "dotnet test",
        "uv run pytest", "env CI=1 timeout 60 pytest", "sh -c 'cd api && pytest | tail -n 5'",
    ], "validation") | dict.fromkeys([
        "cat pytest.ini", "grep -rn rspec Gemfile", "git commit -m 'run pytest; go test'",
        "pip install pytest", "go build ./...", "echo npm test", "test -f Makefile"], "")
    assert differences(story, rows, run) == {}


def test_publishing_commands(story):
    rows = dict.fromkeys([
        "git push origin main", "git -C /home/ana/shop push", "npm publish", "cargo publish",
        "twine upload dist/shop.whl", "docker push registry.corp.example/shop", "terraform apply",
        "kubectl apply -f deploy.yaml", "helm upgrade shop ./chart",
    ], "publish") | dict.fromkeys([
        "git pull", "git stash push", "git push --dry-run", "npm publish --dry-run",
        "terraform plan", "kubectl get pods", "git commit -m 'git push later'"], "")
    assert differences(story, rows, run) == {}


def test_destructive_commands(story):
    rows = dict.fromkeys([
        "rm -rf /var/lib/postgresql", "rm -rf ../billing", "rm -rf /home/ana/shop-old", "rm -rf /",
        "sudo rm -fr /srv/data", "sh -c 'cd /srv && rm -rf data'", "sh -c 'rm -rf ~/'",
        "dd if=/dev/zero of=/dev/sda", "terraform destroy -auto-approve", "helm uninstall shop",
        "kubectl delete namespace shop", "aws s3 rm s3://shop-assets --recursive",
        "gcloud sql instances delete shop", "az group delete -n shop", "restic forget --prune",
        "psql -h db.corp.example -c 'DROP TABLE orders'",
        "redis-cli -h cache.corp.example FLUSHALL",
        "mysql -h db.corp.example -e 'update orders set paid = 1'",
        "sh -c \"echo 'TRUNCATE orders' | psql -h db.corp.example\"",
        "mongosh mongodb://db.corp.example/shop --eval 'db.dropDatabase()'",
    ], "destructive") | dict.fromkeys([
        "rm -rf node_modules", "rm -rf /home/ana/shop/build", "rm -rf ./tmp/../dist",
        "grep -r 'DROP TABLE' db", "git commit -m 'rm -rf / is bad'", "echo terraform destroy",
        "terraform plan -destroy", "kubectl delete namespace shop --dry-run=client",
        "psql -h db.corp.example -c \"select 'drop table orders'\"",
        "psql -h db.corp.example -c 'select 1 -- drop table orders'",
        "psql -h db.corp.example -c 'delete from orders where id = 7'",
    ], "") | {"git push --force origin main": "destructive publish"}
    assert differences(story, rows, run) == {}


def test_commands_that_name_a_protected_asset(story):
    story.config["protected"] = [PRODUCTION, {"name": "cluster", "kind": "production",
                                              "match": ["prod-eu"]}]
    rows = dict.fromkeys([
        "psql -h orders.prod.corp.example",
        "psql postgres://app@ORDERS.prod.corp.example:5432/shop",
        "ssh deploy@10.90.3.4 uptime", "curl https://api.prod.corp.example/health",
        "kubectl --context=prod-eu get pods", "sh -c 'PGHOST=orders.prod.corp.example psql'",
    ], "production") | dict.fromkeys([
        "psql -h orders.staging.corp.example", "curl https://a.prod.corp.example.test/",
        "ssh 10.190.3.4", "kubectl --context preprod-europe get pods",
        "grep -r orders.prod.corp.example config", "git commit -m 'move to prod-eu'"], "")
    assert differences(story, rows, run) == {}


def test_commands_that_start_containers(story):
    rows = dict.fromkeys([
        "docker run --privileged debian", "docker run -v /var/run/docker.sock:/s debian",
        "podman run -v /home/ana:/host debian",
        "docker run --mount type=bind,source=/home/ana/.ssh,target=/k debian",
    ], "sandbox overprivileged") | {
        "docker run --rm -v /home/ana/shop:/work debian": "sandbox", "docker ps": "",
        "docker run debian echo --privileged": "sandbox"}
    assert differences(story, rows, run) == {}


def test_commands_that_read_secret_stores(story):
    rows = dict.fromkeys([
        "cat /home/ana/.aws/credentials", "vault kv get secret/shop", "gh auth token",
        "aws secretsmanager get-secret-value --secret-id shop",
        "security find-generic-password -s shop -w"], "credentials") | {"ls /home/ana/.ssh": ""}
    assert differences(story, rows, run) == {}


@pytest.mark.parametrize("command, raised", [
    ("claude --dangerously-skip-permissions", True),
    ("claude --permission-mode=bypassPermissions", True), ("codex --yolo", True),
    ("claude --permission-mode plan", False),
    ("claude -p 'explain --dangerously-skip-permissions'", False)])
def test_approval_prompts_turned_off(story, command, raised):
    story.agent(command)
    assert ("overprivileged" in story.signals()) == raised


def test_an_agent_inside_a_container(story):
    story.agent(container=Container("devbox"))
    [item] = evidence(story.hunt().session(), "sandbox")
    assert item["container"]["name"] == "devbox"


def test_a_privileged_container_in_an_inspect_listing(story):
    story.agent("lemans run")
    box = Container("lemans-1")
    story.unnamed_feed("dev-01", [{
        "Id": box.id, "Name": "/lemans-1", "Created": "2026-10-05T09:00:19Z", "Path": "sleep",
        "State": {"Running": True, "Pid": 77, "StartedAt": "2026-10-05T09:00:20Z"},
        "Config": {"Image": box.image}, "HostConfig": {"Privileged": True}, "Mounts": []}])
    assert story.signals() == {"harness", "sandbox", "overprivileged"}


NAMES = {  # name: whether it counts for (an agent, a host without one)
    "api.anthropic.com": (True, True), "mcp-proxy.anthropic.com": (True, True),
    "bedrock-runtime.eu-west-3.amazonaws.com": (True, True), "shop.openai.azure.com": (True, True),
    "llm.corp.example": (True, True), "eu.llm.corp.example": (True, True),
    "openrouter.ai": (True, False), "us-east5-aiplatform.googleapis.com": (True, False),
    "gemini.google.com": (False, False), "statsig.anthropic.com": (False, False),
    "www.anthropic.com": (False, False), "huggingface.co": (False, False),
    "storage.googleapis.com": (False, False), "api.anthropic.com.cdn.example": (False, False),
    "myllm.corp.example": (False, False), "s3.eu-west-3.amazonaws.com": (False, False)}


@pytest.mark.parametrize("with_agent", [True, False])
def test_which_names_are_llm_traffic(story, with_agent):
    story.config["llm_domains"] = ["llm.corp.example"]
    for number, name in enumerate(NAMES):
        host = story.host(f"pc-{number}")
        if with_agent:
            story.agent(on=host)
        story.call(10, host, name)
    counted = {s["host"] for s in story.hunt().sessions if "llm" in s["signals"]}
    assert {name: f"pc-{number}" in counted for number, name in enumerate(NAMES)} == {
        name: counts[not with_agent] for name, counts in NAMES.items()}


def test_a_chat_name_is_inventory(story):
    story.call(10, ADDRESS, "chatgpt.com")
    result = story.hunt()
    assert result.sessions == []
    assert [item["kind"] for item in result.of_type("inventory")[0]["items"]] == ["chat"]


def test_a_chat_name_counts_only_as_the_running_agents_back_end(story):
    story.call(10, story.agent("codex").host, "chatgpt.com")
    story.call(10, story.agent("claude").host, "chatgpt.com")
    story.call(10, story.agent("codex").parent.start(1, "firefox"), "chatgpt.com")
    assert stages(story.hunt()) == [("dev-01", "codex", "active"),
                                    ("dev-02", "claude-code", "session"),
                                    ("dev-03", "codex", "session")]


@pytest.mark.parametrize("method, path, providers", [
    ("POST", "/v1/chat/completions", [["self-hosted"]]),
    ("POST", "/api/chat?x=1", [["self-hosted"]]),
    ("GET", "/v1/models", []), ("POST", "/v1/orders", [])])
def test_cleartext_inference(story, method, path, providers):
    story.capture.connect(10, ADDRESS, "10.20.5.5", 11434).send(
        messages.http_request("10.20.5.5:11434", path, method, b"{}" * (method == "POST")))
    assert [session["providers"] for session in story.hunt().sessions] == providers


def test_inference_after_other_requests_on_one_connection(story):
    connection = story.capture.connect(10, ADDRESS, "10.20.5.5", 11434)
    connection.send(messages.http_request("gpu-1:11434", "/api/tags"))
    connection.reply(messages.http_response(b"{}"))
    connection.send(messages.http_request("gpu-1:11434", "/api/chat", "POST", b"{}"))
    assert story.hunt().session()["providers"] == ["self-hosted"]


def test_a_loop_alone_makes_the_agent_unknown_which_takes_over_the_traffic(story):
    story.capture.lookup(9.9, ADDRESS, "api.anthropic.com")
    story.capture.tls(10, ADDRESS, "api.anthropic.com").agent_loop(12).close()
    session = story.hunt().session()
    assert (session["agent"], judgement(session)) == ("unknown", ("active", "suspicious", "review"))
    loop = evidence(session, "agent_loop")[-1]["loop"]
    assert loop["turns"] == 12 and loop["largest_request"] > loop["first_request"]
    assert loop["bytes_uploaded"] == pytest.approx(12 * 82_000, rel=0.02)


def test_a_loop_is_followed_across_connections(story):
    for turn in range(12):
        story.capture.tls(10 + turn * 5 + turn // 4 * 15, ADDRESS, "api.anthropic.com").exchange(
            60_000 + turn * 4_000, 1_500, thinking=4).close()
    assert "agent_loop" in story.signals()


def test_a_known_agents_loop_is_its_own(story):
    story.agent()
    story.capture.tls(10, ADDRESS, "api.anthropic.com").agent_loop().close()
    assert story.signals(agent="claude-code") == {"harness", "llm", "agent_loop"}
    assert len(story.hunt().sessions) == 1


def test_a_loop_to_a_mixed_gateway_shows_an_agent(story):
    story.capture.tls(10, ADDRESS, "openrouter.ai").agent_loop().close()
    assert stages(story.hunt()) == [(ADDRESS, "unknown", "active")]


def test_other_shapes_and_other_servers_are_no_loop(story):
    batch, person = (story.capture.tls(10, f"10.20.2.{n}", "api.anthropic.com") for n in (1, 2))
    for turn in range(14):
        batch.exchange(70_000 + turn % 3 * 300, 1_500, thinking=2).wait(0.2)
        person.exchange(30_000 + turn * 3_000, 1_500, thinking=4).wait(45 + turn % 5 * 20)
    story.capture.tls(10, "10.20.2.3", "backup.example").agent_loop()
    assert stages(story.hunt()) == [("10.20.2.1", "", "contact"), ("10.20.2.2", "", "contact")]
