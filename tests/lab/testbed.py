"""A laptop and "the internet", in two network namespaces with no route out.

The laptop has its own user, /etc and /home, so an agent finds no setting or key of the machine's.
"""
import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from support.certificates import make_certificate
from support.network import CLIENT, PATH, SERVER, TestHost
from support.program import Json, json_lines
from support.sensor import whole_lines
from support.waiting import wait_until

HOST, USER, HOME = "lab-laptop", "labuser", "/home/labuser"
DATABASE, DATABASE_ADDRESS = "orders.prod.corp.example", "198.18.1.54"
PROXY_PORT = 3128
LAB = Path(__file__).resolve().parent
FIRST_UID = 1_000_000
FIRST_EXTRA_ADDRESS = 100

# All that the laptop keeps of the machine's /etc.
KEPT_SETTINGS = ("alternatives", "ld.so.cache", "os-release", "protocols", "services", "shells",
                 "terminfo")
# Any other folder of the machine's is empty on the laptop.
KEPT_FOLDERS = re.compile(r"s?bin|lib\w*|usr|dev|proc|sys|etc|home")
ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": HOME, "USER": USER, "SHELL": "/bin/bash",
    "LANG": "C.UTF-8", "TERM": "xterm-256color", "NODE_EXTRA_CA_CERTS": "/etc/authority.crt",
    "SSL_CERT_FILE": "/etc/authority.crt", "METADATA_SERVER_DETECTION": "none",
    "AWS_EC2_METADATA_DISABLED": "true"}


@dataclass(frozen=True)
class Link:
    delay_ms: int = 0  # each way
    proxy: bool = False


class Testbed:
    def __init__(self, cleanup: contextlib.ExitStack, folder: Path, modules: Path,
                 link: Link) -> None:
        """Whatever is recorded goes to `folder`."""
        self.cleanup, self.folder, self.modules, self.link = cleanup, folder, modules, link
        self.scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="lab-")))
        self.laptop, self.internet = TestHost(cleanup), TestHost(cleanup)
        self.uid = FIRST_UID + self.laptop.pid  # no other run has it while this one lasts
        self.home = self.scratch / "home" / USER
        self.home.mkdir(parents=True)
        self.authority = make_certificate(folder, "authority")
        self._connect()
        self._furnish_laptop()
        cleanup.callback(self.end_user_processes)

    def _connect(self) -> None:
        self.laptop.ip(f"link add wire type veth peer name span netns {self.internet.pid}")
        # A span port sees packets as they are on the wire, not merged.
        for host, name in ((self.laptop, "wire"), (self.internet, "span")):
            host.run("ethtool", "-K", name, "tso", "off", "gso", "off", "gro", "off", "tx", "off")
            host.ip(f"link set {name} up")
        self.laptop.ip(f"address add {CLIENT}/24 dev wire")
        far_end = self._delay() if self.link.delay_ms else "span"
        for address in (SERVER, DATABASE_ADDRESS):
            self.internet.ip(f"address add {address}/24 dev {far_end}")

    def _delay(self) -> str:
        """The delay lies beyond the span, as the internet does. It needs no netem."""
        for tap in ("near", "far"):
            self.internet.ip(f"tuntap add {tap} mode tap")
        self.internet.ip("link add office type bridge")
        for change in ("span master office", "near master office up", "far up", "office up"):
            self.internet.ip(f"link set {change}")
        hub = self.scratch / "hub"
        self.serve("vde_switch", "--hub", "--tap", "near", "--sock", hub)
        wait_until((hub / "ctl").exists, "vde_switch")
        delay = self.link.delay_ms
        self.serve("wirefilter", "-v", f"{hub}:tap://far", "-d", f"{delay}+{delay // 10}")
        return "far"

    def _furnish_laptop(self) -> None:
        etc, local = self.scratch / "etc", self.scratch / "local"
        for folder in (etc, local / "bin", local / "lib/node_modules"):
            folder.mkdir(parents=True)
        for kept in (Path("/etc", name) for name in KEPT_SETTINGS):
            if kept.is_dir():
                shutil.copytree(kept, etc / kept.name, symlinks=True)
            elif kept.exists():
                shutil.copy(kept, etc)
        shutil.copy(self.authority.cert, etc)
        shutil.copy(LAB / "non_agents.js", local / "lib")
        write_files(etc, {
            "passwd": "root:x:0:0::/root:/bin/bash\n"
                      f"{USER}:x:{self.uid}:{self.uid}::{HOME}:/bin/bash\n",
            "group": f"root:x:0:\n{USER}:x:{self.uid}:\n", "hosts": "127.0.0.1 localhost\n",
            "resolv.conf": f"nameserver {SERVER}\n",
            "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n"})
        for program in (self.modules / ".bin").iterdir():  # as `npm install --global` does
            (local / "bin" / program.name).symlink_to(
                Path("../lib/node_modules") / program.resolve().relative_to(self.modules.resolve()))
        mounts = {self.modules: str(local / "lib/node_modules"), local: "/usr/local",
                  self.home.parent: "/home", etc: "/etc"}
        for source, target in mounts.items():
            self.laptop.run("mount", "--rbind", source, target)
        for folder in Path("/").iterdir():
            if folder.is_dir() and not KEPT_FOLDERS.fullmatch(folder.name):
                self.laptop.run("mount", "-t", "tmpfs", "tmpfs", folder)

    def serve(self, *words: str | Path) -> None:
        """Starts a server on the internet's side, until the testbed ends."""
        log = self.cleanup.enter_context((self.folder / "servers.log").open("ab"))
        process = subprocess.Popen([*self.internet.prefix, *words], stdin=subprocess.PIPE,
                                   stdout=log, stderr=log,
                                   env={"PATH": PATH, "NODE_PATH": str(self.modules)})
        self.cleanup.enter_context(process)
        self.cleanup.callback(process.kill)

    def start_servers(self, script: Json) -> None:
        self.serve("dnsmasq", "--no-daemon", "--conf-file=/dev/null", "--no-resolv", "--no-hosts",
                   f"--address=/#/{SERVER}", f"--address=/{DATABASE}/{DATABASE_ADDRESS}",
                   "--local=/#/")
        self.serve("redis-server", "--bind", DATABASE_ADDRESS, "--protected-mode", "no", "--save",
                   "", "--dir", self.scratch)
        if self.link.proxy:
            self._start_proxy()
        (self.folder / "script.json").write_text(json.dumps(script))
        self.internet.run("openssl", "ecparam", "-genkey", "-name", "prime256v1", "-out",
                          self.folder / "server.key")
        self.serve(self.modules / ".bin/node", LAB / "provider/server.js", self.folder)
        wait_until(lambda: read_requests(self.folder), "the mock provider")

    def _start_proxy(self) -> None:
        write_files(self.scratch, {"proxy.conf": f"Port {PROXY_PORT}\nListen {SERVER}\n",
                                   "resolv.conf": f"nameserver {SERVER}\n"})
        self.internet.start("sh", "-c", 'mount --bind "$0/resolv.conf" /etc/resolv.conf && '
                            'exec tinyproxy -d -c "$0/proxy.conf" 2>/dev/null', self.scratch)

    @contextlib.contextmanager
    def capturing(self) -> Iterator[None]:
        with (self.folder / "span.pcap").open("wb") as capture, subprocess.Popen(
                [*self.internet.prefix, "tcpdump", "-i", "span", "-B", "65536", "-U", "-w", "-",
                 "--immediate-mode"], stdout=capture, stderr=subprocess.PIPE) as tcpdump:
            assert tcpdump.stderr and b"listening" in tcpdump.stderr.readline(), "tcpdump failed"
            try:
                yield
            finally:
                tcpdump.terminate()
                tcpdump.communicate()

    def add_clients(self, count: int) -> None:
        commands = "".join(f"address add 198.18.1.{FIRST_EXTRA_ADDRESS + number}/24 dev wire\n"
                           for number in range(count))
        self.laptop.run("ip", "-batch", "-", stdin=commands.encode())

    def furnish_home(self, files: Mapping[str, str]) -> None:
        write_files(self.home, files)
        subprocess.run(["chown", "-R", f"{self.uid}:{self.uid}", self.home], check=True)

    def start_shell(self, script: str, variables: Mapping[str, str]) -> "subprocess.Popen[bytes]":
        """Runs a script as the laptop's user, with only the lab's variables."""
        environment = {**ENVIRONMENT, **variables}
        if self.link.proxy:
            environment["HTTPS_PROXY"] = f"http://{SERVER}:{PROXY_PORT}"
        return subprocess.Popen(
            [*self.laptop.prefix, f"--mount=/proc/{self.laptop.pid}/ns/mnt", "setpriv",
             f"--reuid={self.uid}", f"--regid={self.uid}", "--clear-groups", "env", "-i",
             *(f"{name}={value}" for name, value in environment.items()),
             "bash", "-c", f"cd; {script}\nexit"],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            env={"PATH": PATH}, start_new_session=True)

    def shell(self, script: str, variables: Mapping[str, str] = {},
              timeout: float = 600) -> str:
        with self.start_shell(script, variables) as process:
            try:
                output = process.communicate(timeout=timeout)[0].decode(errors="replace")
            except subprocess.TimeoutExpired:
                self.end_user_processes()
                raise
        if process.returncode:
            raise RuntimeError(f"`{script[:200]}` gave {process.returncode}: {output[-1500:]}")
        return output

    def terminal(self, name: str, *words: str) -> str:
        """Talks to the user's tmux as root, so that looking at the screen is not audited."""
        return self.laptop.run("tmux", "-S", f"/tmp/tmux-{self.uid}/{name}", *words)

    def end_user_processes(self) -> None:
        """Agents leave daemons behind. Only this testbed has processes of its user."""
        def none_left() -> bool:
            found = False
            for status in Path("/proc").glob("[0-9]*/status"):
                with contextlib.suppress(OSError):
                    text = status.read_text()
                    if f"\nUid:\t{self.uid}\t" in text and "\nState:\tZ" not in text:
                        os.kill(int(status.parent.name), signal.SIGKILL)
                        found = True
            return not found

        wait_until(none_left, "the user's processes to end")


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def read_requests(folder: Path) -> list[Json]:
    """What the mock provider has received so far."""
    return json_lines(whole_lines(folder / "requests.jsonl"))
