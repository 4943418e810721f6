"""The shipped audit rules, loaded into this machine's kernel for one made-up user."""
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.program import PROJECT
from support.story import evidence
from support.waiting import wait_until

pytestmark = [pytest.mark.needs_root,
              pytest.mark.needs_program("auditd", "auditctl", "setpriv", "unshare", "python3")]
UID = 54321
KEY = "agenttap-test"
# A copy of sh stands in for the agent. The wait for `done` keeps it alive until the orphan ends.
WORK = """
cd shop
read line < .env
(setsid sh -c 'sleep 0.3; ./git push origin detached; : > done' &)
unshare -Urpf sh -c '(./pytest; :)'
python3 -c 'import os; os.mkdir("rules")
folder = os.open("rules", os.O_PATH)
open(f"/proc/self/fd/{folder}/AGENTS.md", "w")
os.open("cart.py", os.O_CREAT | os.O_WRONLY, dir_fd=folder)'
while [ ! -e done ]; do sleep 0.1; done
"""


def auditctl(*words):
    return subprocess.run(["auditctl", *words], capture_output=True, text=True, check=False)


@pytest.fixture
def home():
    path = Path(tempfile.mkdtemp(dir="/home"))
    (path / "shop").mkdir()
    (path / "shop/.env").write_text("TOKEN=made-up\n")
    (path / "work").write_text(WORK)
    for name, program in ("claude", "sh"), ("shop/git", "true"), ("shop/pytest", "true"):
        shutil.copy(shutil.which(program), path / name)
    for each in path, *path.rglob("*"):
        os.chown(each, UID, UID)
    yield path
    shutil.rmtree(path)


@pytest.fixture
def audit_log(tmp_path):
    if "pid 0\n" not in auditctl("-s").stdout or "No rules" not in auditctl("-l").stdout:
        pytest.skip("the kernel's audit system is absent or in use")
    (tmp_path / "plugins").mkdir()
    (tmp_path / "auditd.conf").write_text(
        f"log_file = {tmp_path}/audit.log\nlog_format = ENRICHED\nname_format = user\n"
        f"name = dev-01\nspace_left = 2\nadmin_space_left = 1\nplugin_dir = {tmp_path}/plugins\n")
    shipped = (PROJECT / "deploy/endpoint/audit.rules").read_text().splitlines()
    rules = [f"-a never,exclude -F uid!={UID}".split(),
             *(line.replace("-k agenttap", f"-F uid={UID} -k {KEY}").split()
               for line in shipped if line.startswith("-a"))]
    with subprocess.Popen(["auditd", "-n", "-c", tmp_path]) as daemon:
        try:
            wait_until(lambda: f"pid {daemon.pid}\n" in auditctl("-s").stdout, "auditd")
            assert [auditctl(*rule).stderr for rule in rules] == [""] * len(rules)
            yield tmp_path / "audit.log"
        finally:
            for rule in rules:
                auditctl("-d", *rule[1:])
            daemon.terminate()


def test_the_rules_show_forks_reads_and_writes_through_descriptors(agenttap, home, audit_log):
    subprocess.run(["setpriv", f"--reuid={UID}", f"--regid={UID}", "--clear-groups", "./claude",
                    "work"], cwd=home, env={"PATH": "/usr/bin:/bin"}, check=True, timeout=60)

    def ended():
        sessions = agenttap.run("hunt", "--format", "json", audit_log, status=None).sessions
        return [session for session in sessions if session["state"] == "ended"]

    (session,) = wait_until(ended, "the agent's exit")
    assert set(session["signals"]) == {"harness", "publish", "validation", "credentials",
                                       "instructions", "edits"}
    assert "broken-ancestry" not in session["blind_spots"]
    for signal, path in ("credentials", ".env"), ("instructions", "rules/AGENTS.md"), (
            "edits", "rules/cart.py"):
        assert f"({home}/shop/{path})" in evidence(session, signal)[0]["summary"]
