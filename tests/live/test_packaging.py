"""The installed tree, the .deb, and the files in deploy/, each checked by the tool that uses it."""
import re
import subprocess

import pytest

from support.program import PROJECT, Program
from support.sensor import agent_on


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def build(agenttap):
    if agenttap.sanitized or not (agenttap.path.parent / "CPackConfig.cmake").exists():
        pytest.skip("packages are made from a build folder without sanitizers")
    return agenttap.path.parent


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", build, "--prefix", folder)
    return folder


def check_runs_anywhere(path, config, folder):
    program = Program(path)
    program.run("check", "--config", config, cwd="/")
    result = program.run("watch", "--feed", "-", "--format", "json", "--state-dir", folder,
                         stdin=agent_on("a"), cwd="/")
    assert result.session()["agent"] == "claude-code"


def test_a_prefix_holds_everything_and_runs_from_any_folder(prefix, build, tmp_path):
    installed = (build / "install_manifest.txt").read_text().split("\n")
    assert all(path.startswith(str(prefix)) for path in installed)
    check_runs_anywhere(prefix / "bin/agenttap", prefix / "share/agenttap/agenttap.yaml", tmp_path)


@pytest.mark.needs_program("dpkg-deb", "dpkg-shlibdeps", "file")
def test_the_deb(build, tmp_path):
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", tmp_path, cwd=tmp_path)
    [deb] = tmp_path.glob("agenttap_*.deb")
    assert re.search(r"libcurl4.*libpcap", run("dpkg-deb", "--field", deb, "Depends"))
    root = tmp_path / "root"
    run("dpkg-deb", "--raw-extract", deb, root)
    for name in [*(root / "DEBIAN/conffiles").read_text().split(), "/DEBIAN/postinst",
                 "/usr/lib/systemd/system/agenttap.service", "/usr/share/man/man1/agenttap.1"]:
        assert (root / name[1:]).is_file(), name
    assert (root / "etc/agenttap/rules.d").stat().st_mode & 0o005 == 0o005
    check_runs_anywhere(root / "usr/bin/agenttap", root / "etc/agenttap/agenttap.yaml", tmp_path)


@pytest.mark.needs_root
@pytest.mark.needs_program("unshare")
def test_the_services_user_finds_the_services_state(agenttap, tmp_path):
    """As after `sudo -u agenttap`, which sets HOME and not systemd's STATE_DIRECTORY."""
    (tmp_path / "etc/agenttap").mkdir(parents=True)
    (tmp_path / "etc/agenttap/agenttap.yaml").write_text("version: 1\n")
    agenttap.run("watch", "--feed", "-", stdin=agent_on("a"),
                 env={"STATE_DIRECTORY": str(tmp_path / "lib/agenttap")})
    installed = ["unshare", "--mount", "sh", "-ec", """mount --bind lib /var/lib
        mount --bind etc /etc; exec unshare --map-user=999 "$@" """, "-"]
    for command, words in ("cases", "claude-code"), ("doctor", "was stopped"):
        assert words in agenttap.run(command, prefix=installed, cwd=tmp_path,
                                     env={"HOME": "/var/lib/agenttap"}).stdout


@pytest.mark.needs_program("groff")
def test_the_man_page_has_every_command_and_option(agenttap, prefix):
    page = prefix / "share/man/man1/agenttap.1"
    assert run("groff", "-man", "-ww", "-z", page) == ""
    text = run("groff", "-man", "-Tascii", "-P-cbou", page)
    for command in re.findall(r"^  (\w+) ", agenttap.run("--help").stdout, re.M):
        options = re.findall(r"--[a-z-]+", agenttap.run(command, "--help").stdout)
        assert f"agenttap {command}" in text and all(option in text for option in options)


@pytest.mark.parametrize("typed, offered", [
    ("wa", "watch"), ("watch --fe", "--feed"), ("watch --inter", "--interface"),
    ("watch --format o", "ocsf"), ("allow re", "remove"), ("inventory --kind m", "mcp-server"),
    ("doctor --fail-on w", "warning")])
def test_completion(agenttap, typed, offered):
    script = """source deploy/completion/agenttap.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _agenttap "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
    assert run("bash", "-c", script, "-", agenttap.path, *typed.split(), cwd=PROJECT) == (
        offered + "\n")


@pytest.mark.needs_program("systemd-analyze")
@pytest.mark.parametrize("name", ["agenttap.service", "agenttap-ingest.service"])
def test_the_units_are_valid_and_hardened(agenttap, tmp_path, name):
    unit = tmp_path / name
    text = (PROJECT / "deploy/systemd" / name).read_text()
    unit.write_text(re.sub(r"^(Exec\w+=)agenttap", rf"\1{agenttap.path}", text, flags=re.M))
    assert name not in run("systemd-analyze", "verify", "--man=no", unit)
    run("systemd-analyze", "security", "--offline=yes", "--threshold=25", unit)


@pytest.mark.needs_program("logrotate")
def test_logrotate(tmp_path):
    text = (PROJECT / "deploy/logrotate").read_text().replace("/var/log/agenttap", str(tmp_path))
    (tmp_path / "conf").write_text(re.sub(r" *su .*\n", "", text))
    (tmp_path / "conf").chmod(0o644)
    (tmp_path / "alerts.jsonl").write_text("{}\n")
    assert run("env", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "logrotate", "--force", "--state",
               tmp_path / "state", tmp_path / "conf") == ""
    assert (tmp_path / "alerts.jsonl.1").read_text() == "{}\n"


@pytest.mark.needs_program("promtool")
def test_the_alert_rules():
    run("promtool", "check", "rules", PROJECT / "deploy/prometheus/alerts.yaml")
    run("promtool", "test", "rules", PROJECT / "deploy/prometheus/alerts_test.yaml")
