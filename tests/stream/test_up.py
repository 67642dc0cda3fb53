"""`ccc up` beside a cluster. tests/kafka/test_up.py gives it a broker of its own."""

import asyncio
import hashlib
import shutil
import socket
import subprocess
import sys

import pytest

from ccc_core.errors import CccError
from ccc_stream.up import java, supervisor
from ccc_stream.up.plan import KNOWN, lock, prepare
from ccc_stream.up.settings import UpSettings, adopt_file
from tests.support import CCC, TINY_BUNDLE, ccc, environment, eventually, one_line_error
from tests.support.brokers import embedded_broker
from tests.support.events import comment
from tests.support.up import Up, are_gone


@pytest.fixture
def variables(monkeypatch):
    monkeypatch.setattr("os.environ", held := environment())
    return held


def test_it_restarts_a_part_refuses_a_copy_and_leaves_no_orphan(tmp_path):
    given = {"model": TINY_BUNDLE, "webhook_secret": "ours"}
    with embedded_broker() as broker, Up(tmp_path, broker=broker, **given) as up:
        parts = up.start().ready().parts()
        assert parts.keys() == {"worker", "ingest", "serve", "console"}
        assert f"http://127.0.0.1:{up.ports['console']}" in up.log
        assert (
            not up.post(comment("a"), "another") and not (tmp_path / "ccc-state/secrets").exists()
        )

        parts["ingest"].kill()
        copy = ccc("up", check=False, state_dir=tmp_path / "ccc-state")
        assert "another `ccc up` is running" in one_line_error(copy)
        eventually(lambda: up.post(comment("a"), "ours"))

        parts = up.parts().values()
        up.process.kill()
        eventually(lambda: are_gone(parts), 10)


def test_parts_stop_in_reverse_and_one_that_never_starts_ends_all(capfd, monkeypatch):
    def part(name, script):
        port = socket.create_server(("127.0.0.1", 0))
        held.append(port)
        prelude = f"import signal, sys; signal.signal(15, lambda *_: sys.exit('{name} stops')); "
        return supervisor.Part(
            name, [sys.executable, "-c", prelude + script], {}, *port.getsockname()
        )

    held, idle = [], "signal.pause()"
    broken = part("third", "sys.exit('ccc: no model')")
    held.pop().close()
    monkeypatch.setattr(supervisor, "_TRIES_AT_THE_START", 2)
    plan = supervisor.Plan([[part("first", idle)], [part("second", idle)], [broken]], "up", 0)
    with pytest.raises(supervisor.GaveUp, match="the part third does not start: no model"):
        asyncio.run(supervisor.supervise(plan))
    out, err = capfd.readouterr()
    assert not out and err.index("second stops") < err.index("first stops")


def test_secrets_are_made_once_and_only_where_they_are_needed(tmp_path, variables):
    def secrets(**given):
        variables.clear()
        variables.update(environment(broker="127.0.0.1:9", state_dir=tmp_path, **given))
        ports = {f"{name}_port": port for name, port in Up(tmp_path).ports.items()}
        greeting = prepare(UpSettings(**ports), 0).greeting
        files = {file.name: file for file in (tmp_path / "secrets").iterdir()}
        assert all(file.stat().st_mode & 0o077 == 0 for file in files.values())
        assert not any(file.read_text().strip() in greeting for file in files.values())
        return {name: file.read_text() for name, file in files.items()}

    first = secrets()
    assert first.keys() == {"webhook_secret"}
    public = "https://forum.example"
    later = secrets(action_url=public, console_url=public, serve_url=public)
    assert later.keys() - first.keys() == {"action_secret", "api_keys", "console_password"}
    assert first.items() <= later.items()


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"model": "absent"}, "model bundle absent"),
        ({"policy": "absent"}, "cannot read the policy file"),
        ({"action_url": "https://a.example", "action_format": "lemmy"}, "key or token for lemmy"),
    ],
)
def test_a_wrong_setting_is_refused_before_anything_starts(tmp_path, variables, given, cause):
    variables |= environment(**given)
    with pytest.raises(CccError, match=cause):
        prepare(UpSettings(state_dir=tmp_path), 0)


def test_a_taken_port_names_its_setting(tmp_path, variables):
    ports = {f"{name}_port": port for name, port in Up(tmp_path).ports.items()}
    with (
        socket.create_server(("127.0.0.1", ports["kafka_port"])),
        pytest.raises(CccError, match="set CCC_KAFKA_PORT, or CCC_BROKER"),
    ):
        prepare(UpSettings(state_dir=tmp_path, **ports), lock(tmp_path))


def test_a_settings_file_is_read_as_people_save_it_and_a_variable_outranks_it(tmp_path, variables):
    lines = (
        "\ufeff# Ours\r\nexport CCC_SITE = 'a.org' # note\r\n\r\nccc_prefix=x\r\nCCC_API_KEYS=a$b#c"
    )
    (file := tmp_path / "ccc.env").write_text(lines)
    variables["CCC_PREFIX"] = "y"
    adopt_file(file, KNOWN)
    assert [variables[f"CCC_{n}"] for n in ("SITE", "PREFIX", "API_KEYS")] == [
        "a.org",
        "y",
        "a$b#c",
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("CCC_SIGHT=a", "there is no setting CCC_SIGHT; try CCC_SITE"),
        ("CCC_SITE: a", "write one setting to a line"),
        ("CCC_PREFIX=b", "CCC_PREFIX is set twice"),
    ],
)
def test_a_wrong_line_is_named(tmp_path, variables, line, cause):
    (file := tmp_path / "ccc.env").write_text(f"CCC_PREFIX=a\n\n{line}\n")
    with pytest.raises(CccError, match=f"line 3: {cause}"):
        adopt_file(file, KNOWN)


def test_missing_java_is_one_line_with_its_cure(variables, tmp_path):
    variables |= {"PATH": str(tmp_path), "JAVA_HOME": ""}
    with pytest.raises(CccError, match="needs Java 17 or later: install openjdk"):
        java.find_java()


def test_a_jar_is_checked_when_it_comes_and_at_each_start(tmp_path, variables, monkeypatch):
    (pins := tmp_path / "pins").write_text(f"{hashlib.sha256(b'true').hexdigest()}  a.jar\n")
    monkeypatch.setattr(java, "_PINS", pins)
    variables["XDG_CACHE_HOME"], source = str(tmp_path / "cache"), tmp_path / "a.jar"
    with pytest.raises(CccError, match=r"cannot fetch .*CCC_MAVEN_URL"):
        java.kafka_jars(tmp_path.as_uri())
    source.write_bytes(b"false")
    with pytest.raises(CccError, match="fails its checksum"):
        java.kafka_jars(tmp_path.as_uri())
    source.write_bytes(b"true")
    for _ in ("fetched", "mended"):
        (jar,) = java.kafka_jars(tmp_path.as_uri())
        assert jar.read_bytes() == b"true"
        jar.write_bytes(b"damaged")


def test_the_unit_runs_it_as_it_was_called_and_holds_no_secret(tmp_path):
    (folder := tmp_path / "100% ours").mkdir()
    (folder / "ccc.env").write_text("CCC_WEBHOOK_SECRET=hidden\n")
    command = [*CCC, "up", "ccc.env", "--systemd", "--console-port", "81"]
    unit = subprocess.check_output(command, cwd=folder, env=environment(site="a"), text=True)
    assert '100%% ours/ccc.env"' in unit and "hidden" not in unit
    assert 'Environment="CCC_CONSOLE_PORT=81"\nEnvironment="CCC_SITE=a"' in unit
    assert list(folder.iterdir()) == [folder / "ccc.env"]
    if shutil.which("systemd-analyze"):
        (tmp_path / "ccc.service").write_text(unit)
        checked = subprocess.run(
            ["systemd-analyze", "verify", tmp_path / "ccc.service"], capture_output=True, text=True
        )
        assert checked.returncode == 0 and "ccc.service" not in checked.stderr
    refusal = ccc("up", "--systemd", check=False, api_keys="hidden")
    assert "move CCC_API_KEYS into the settings file" in one_line_error(refusal)
