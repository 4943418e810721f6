"""Runs auditd with the shipped rules, limited to the testbed's user."""
import contextlib
import fcntl
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from lab.testbed import HOST, Testbed
from support.program import PROJECT
from support.waiting import wait_until

CONFIG = f"""log_file = {{}}
log_format = ENRICHED
name_format = user
name = {HOST}
flush = incremental_async
freq = 50
max_log_file_action = ignore
space_left = 75
admin_space_left = 50
plugin_dir = {{}}
"""


def shipped_rules() -> list[list[str]]:
    lines = (PROJECT / "deploy/endpoint/audit.rules").read_text().splitlines()
    return [shlex.split(line) for line in lines if line.startswith("-a ")]


def status(testbed: Testbed) -> dict[str, str]:
    lines = testbed.laptop.run("auditctl", "-s").splitlines()
    return dict(line.split()[:2] for line in lines)


@contextlib.contextmanager
def auditing(testbed: Testbed, lock_path: Path) -> Iterator[None]:
    """The kernel serves one auditd, so runs take turns, and none starts beside the machine's."""
    laptop = testbed.laptop
    with contextlib.ExitStack() as cleanup:
        fcntl.flock(cleanup.enter_context(lock_path.open("a")), fcntl.LOCK_EX)
        before = status(testbed)
        if before["pid"] != "0" or "No rules" not in laptop.run("auditctl", "-l"):
            raise RuntimeError("this machine is audited already; use --wire-only, or another one")
        cleanup.callback(laptop.run, "auditctl", "-e", before["enabled"], "-b",
                         before["backlog_limit"])
        laptop.run("auditctl", "-b", "16384")
        # auditctl runs on the laptop, so that /home in a rule is the laptop's.
        rules = [["-a", "always,exclude", "-F", f"uid!={testbed.uid}"]]
        rules += [[*rule, "-F", f"uid={testbed.uid}"] for rule in shipped_rules()]
        for rule in rules:
            laptop.run("auditctl", *rule)
            cleanup.callback(laptop.run, "auditctl", "-d", *rule[1:])

        config = testbed.scratch / "audit"
        (config / "plugins").mkdir(parents=True)
        (config / "auditd.conf").write_text(
            CONFIG.format(testbed.folder / "audit.log", config / "plugins"))
        # It needs the laptop's list of users, to put names in the records.
        auditd = cleanup.enter_context(subprocess.Popen(
            ["unshare", "--mount", "sh", "-c", 'mount --bind "$0/etc/passwd" /etc/passwd && '
             'exec auditd -n -c "$0/audit"', testbed.scratch]))
        cleanup.callback(auditd.terminate)
        wait_until(lambda: status(testbed)["pid"] == str(auditd.pid), "auditd")
        yield
        testbed.end_user_processes()
        wait_until(lambda: status(testbed)["backlog"] == "0", "auditd to catch up")
        if status(testbed)["lost"] != before["lost"]:
            raise RuntimeError("the kernel lost audit records")
