"""Raw Linux audit logs."""
import pytest

from support.clock import rfc3339
from support.decoding import check, decode_bytes
from support.tool_records import HOST, audit, audit_line, lines

OPEN, CONNECT, EXECVE, RENAME, EXIT_GROUP, OPENAT, UNLINKAT, RENAMEAT = (
    2, 42, 59, 82, 231, 257, 263, 264)
CLONE = 56
TITLE = ("PROCTITLE", "proctitle=" + b"make\0a;b".hex())
IPV4 = ("SOCKADDR", "saddr=020001BBCB00710F0000000000000000")


def path(item, name, kind, key="nametype"):
    return "PATH", f'item={item} name="{name}" inode=1 {key}={kind}'


def run(word, **options):
    return audit(EXECVE, ("EXECVE", f'argc=1 a0="{word}"'), TITLE, **options)


def folder(item, name, kind):
    return "PATH", f'item={item} name="{name}" inode=7 dev=fe:00 mode=040755 nametype={kind}'


RENAMED = [path(0, "/srv/", "PARENT"), path(1, "/srv/", "PARENT"), path(2, "a.tmp", "DELETE"),
           path(3, "a", "DELETE"), path(4, "a", "CREATE")]
CASES = {
    "exec": (audit(EXECVE, ("EXECVE", f'argc=3 a0="sh" a1="-c" a2={b"make all".hex()}'),
                   path(0, "/bin/sh", "NORMAL"), path(1, "/lib/ld.so", "NORMAL"), TITLE, a1="6162"),
             {"kind": "start", "time": rfc3339(0), "host": HOST, "record": 1, "file": None,
              "process.command_line": "sh -c 'make all'", "process.cwd": "/srv",
              "process.user": "0", "process.login_user": None, "process.parent_pid": 60}),
    "quoted digits are not hex": (run("6162"), {"process.command_line": "6162"}),
    "no node": (run("a", node=""), {"host": "given"}),
    "arguments in their order": (
        audit(EXECVE, ("EXECVE", "argc=12 " + " ".join(f'a{i}="{i}"' for i in range(12)))),
        {"process.command_line": " ".join(map(str, range(12)))}),
    "a long argument": (
        audit(EXECVE, ("EXECVE", 'argc=3 a0="ls" a1_len=8 a1[0]=6262'),
              ("EXECVE", ' a1[1]=6363 a2="d"')), {"process.command_line": "ls bbcc d"}),
    "hex names": (run("a", comm=b"my make".hex(), exe=b"/my make (deleted)".hex()),
                  {"process.name": "my make", "process.path": "/my make"}),
    "(null)": (run("a", exe="(null)"), {"process.path": None}),
    "enriched": (run("a", auid=1000, enriched='\x1dARCH=x86_64 AUID="ana" UID="root"'),
                 {"process.user": "root", "process.login_user": "ana"}),
    "the title stands in": (audit(EXECVE, TITLE), {"process.command_line": "make 'a;b'"}),
    "EOE after the title": (run("a") + [audit_line("EOE", "")], {"kind": "start"}),
    "failed": (run("a", success="no", exit=-2), "failed"),
    "fork": (audit(CLONE, TITLE, a0="1200011", exit=71),
             {"kind": "start", "forked": True, "process.pid": 71, "process.parent_pid": 70}),
    "fork in a pid namespace": (audit(CLONE, a0="1200011", exit=3),
                                {"kind": "running", "process.pid": 70}),
    "thread": (audit(CLONE, a0="3d0f00", exit=71), "a new thread"),
    "through /proc": (audit(OPENAT, path(0, "/proc/self/fd/19/a", "CREATE"), a2="41"),
                      {"file.path": "a"}),
    "opening a folder reads nothing": (audit(OPENAT, folder(0, "/root/.ssh/", "NORMAL")),
                                       {"file": {"action": "folder-seen", "path": "/root/.ssh"}}),
    "exit": (audit(EXIT_GROUP), {"kind": "exit"}),
    "rename over a file": (audit(RENAME, *RENAMED, TITLE),
                           {"file": {"action": "renamed", "path": "/srv/a",
                                     "old_path": "/srv/a.tmp"}}),
    "arm64": (audit(38, *RENAMED, arch="c00000b7", a2="ffffffffffffff9c"), {"file.path": "/srv/a"}),
    "relative to a descriptor": (audit(RENAMEAT, *RENAMED, a2="5"), {"file.path": "a"}),
    "older kernels": (audit(UNLINKAT, path(0, "a", "DELETE", "objtype")),
                      {"file.action": "deleted"}),
    "NORMAL is no write": (audit(OPENAT, path(0, "a", "NORMAL"), a1="241", a2="80000"),
                           {"file.action": "read"}),
    "openat's flags": (audit(OPENAT, path(0, "a", "NORMAL"), a2="241"), {"file.action": "written"}),
    "open's flags": (audit(OPEN, path(0, "a", "NORMAL"), a1="2"), {"file.action": "written"}),
    "openat2's flags": (audit(437, path(0, "a", "NORMAL"), ("OPENAT2", "oflag=0101 mode=0644")),
                        {"file.action": "written"}),
    "a new file": (audit(OPENAT, path(0, "/srv", "PARENT"), path(1, "./a", "CREATE"), a2="41"),
                   {"file": {"action": "created", "path": "/srv/a"}}),
    "a connect in progress": (audit(CONNECT, IPV4, success="no", exit=-115),
                              {"net": {"server_ip": "203.0.113.15", "server_port": 443}}),
    "a refused connect": (audit(CONNECT, IPV4, success="no", exit=-111), "failed"),
    "IPv6": (audit(CONNECT, ("SOCKADDR", "saddr=0A0001BB00000000" + "20010DB8" + "0" * 23 + "1")),
             {"net.server_ip": "2001:db8::1"}),
    "a UNIX socket": (audit(CONNECT, ("SOCKADDR", "saddr=01002F72756E2F7800")), "no IP address"),
    "a login": ([audit_line("USER_LOGIN", "pid=1 msg='op=login res=success'")], "no exec"),
    "interleaved": ([line for pair in zip(run("a"), run("b", serial=2)) for line in pair],
                    [{"process.command_line": "a", "record": 1},
                     {"process.command_line": "b", "record": 2}]),
    "the same serial on two nodes": (
        [line for pair in zip(run("a"), run("b", node="other")) for line in pair],
        [{"process.command_line": "a", "host": HOST},
         {"process.command_line": "b", "host": "other"}]),
    "no title ends after two seconds": (
        run("a")[:-1] + [line for i in range(4) for line in run("b", serial=2 + i, at=3)],
        [{"process.command_line": word} for word in "bbabb"]),
    "ausearch's order": (["----", "time->Mon Oct  5 09:00:00 2026", *reversed(run("a"))],
                         {"process.command_line": "a", "process.cwd": "/srv"}),
    "through syslog": (["Oct  5 09:00:00 relay audisp: " + line for line in run("a")],
                       {"host": HOST}),
}


@pytest.mark.parametrize("case", CASES)
def test_auditd(agenttap, case):
    check(agenttap, *CASES[case], host="given")


def test_interpreted_text_is_refused_with_the_fix(agenttap):
    line = b"type=SYSCALL msg=audit(10/05/2026 09:00:00.000:1) : arch=x86_64 syscall=execve\n"
    assert "ausearch --raw" in decode_bytes(agenttap, line, "given", status=3).stderr


def test_many_unfinished_events_are_all_kept(agenttap):
    text = lines(line for i in range(1000) for line in run(f"w{i}", serial=i)[:-1])
    events = decode_bytes(agenttap, text.encode()).of_type("event")
    assert [event["process"]["command_line"] for event in events] == [f"w{i}" for i in range(1000)]


def test_a_node_that_is_named_like_a_heading_is_only_a_name(agenttap):
    joined = " ".join(run("a", node="audit("))
    check(agenttap, {"full_log": joined}, {"host": "audit(", "process.command_line": "a"})


def test_a_name_that_ends_in_many_slashes_takes_little_memory(agenttap):
    text = lines(audit(OPENAT, folder(0, "/srv/app" + "/" * 60000, "NORMAL")))
    limit = [] if agenttap.sanitized else ["prlimit", f"--as={1 << 30}"]
    result = agenttap.run("decode", "--events", "-", stdin=text.encode(), prefix=limit)
    assert [event["file"]["path"] for event in result.of_type("event")] == ["/srv/app"]
