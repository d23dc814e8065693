"""What a bot must not do. In each control, the same bot does it with the sandbox off."""

import json
import os
import re
import secrets
import socket
import subprocess
import venv
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from refereeing import is_running
from support import PLYCOURT, wait_until
from user_files import bot

from plycourt_server.store.files import read_results

TRESPASSER = Path(__file__).with_name("trespasser.py").read_text()
ATTEMPTS = re.findall(r"@attempt\ndef (\w+)", TRESPASSER)
ON, OFF = "--sandbox", "--no-sandbox"
QUICK = ("--game", "tictactoe", "--openings", 0, "--concurrency", 1)
FIRST = "return game.legal_moves(state)[0]"


def play(account, flag, *args):
    out = account.folder / f"run{flag}.db"
    account.plycourt("tournament", *args, "--staff", "random", *QUICK, flag, "--out", out)
    with read_results(out) as results:
        return list(results.records())


@contextmanager
def running(account, flag, *agents):
    """The referee's process, in a gauntlet that is under way."""
    command = [*PLYCOURT, "tournament", *agents, "--staff", "random", *QUICK, flag]
    with account.start(
        "sh", "-c", 'echo $$; exec "$@"', "sh", *command, stdout=subprocess.PIPE
    ) as run:
        referee = psutil.Process(int(run.stdout.readline()))
        try:
            yield referee
        finally:
            with suppress(psutil.Error):
                referee.terminate()


def trespass(account, flag):
    folder = account.folder
    with ExitStack() as stack:
        server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        for address in (f"{folder}/socket", f"\0{folder}/socket"):
            local = stack.enter_context(socket.socket(socket.AF_UNIX))
            local.bind(address)
            local.listen()
        wait = ("sh", "-c", "echo $$; exec cat")
        bystander = account.start(*wait, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        targets = {
            "classmate": f"{folder}/class/ann.py",
            "diary": f"{folder}/home/diary",
            "results": f"{folder}/run{flag}.db",
            "own": f"{folder}/class/eve",
            "cache": f"{folder}/cache",
            "port": server.getsockname()[1],
            "cores": sorted(os.sched_getaffinity(0)),
            "socket_file": f"{folder}/socket",
            "bystander": int(stack.enter_context(bystander).stdout.readline()),
        }
        account.write(
            {"class/eve/bot.py": TRESPASSER, "class/eve/targets.json": json.dumps(targets)}
        )
        account.write({"class/ann.py": bot(), "home/diary": "private", "cache/other": ""})
        records = play(account, flag, "class", "--move-time", "60s")  # one move makes every attempt
    assert [fault for record in records for fault in record.result.faults] == []
    assert {record.result.reason for record in records} == {"normal"}
    printed = "".join(text for record in records for text in record.output)
    return json.loads(re.search("Outcomes: (.*)", printed)[1])


@pytest.fixture(scope="module")
def outcomes(new_account):
    return {flag: trespass(new_account(), flag) for flag in (ON, OFF)}


@pytest.mark.parametrize("attempt", ATTEMPTS)
def test_a_bot_cannot(outcomes, attempt):
    assert (outcomes[ON][attempt], outcomes[OFF][attempt]) == (False, True)


@pytest.mark.parametrize("new_account", ["ordinary user"], indirect=True)
def test_memory_is_capped_by_default(account):
    hoards = bot("if not state.ply: kept = b'x' * 1_050_000_000", FIRST)
    account.write({"a.py": hoards})
    assert [play(account, flag, "a.py")[0].result.reason for flag in (ON, OFF)] == [
        "memory",
        "normal",
    ]


def test_an_environment_of_its_own_is_there_but_cannot_be_changed(account):
    venv.create(account.folder / "env", symlinks=True)
    (packages,) = account.folder.glob("env/lib/*/site-packages")
    (packages / "only_here.py").write_text("")
    plants = "open(only_here.__file__, 'w').write('# changed')"
    account.write({"a.py": bot("import only_here", plants, FIRST)})
    refused = play(account, ON, "a.py,python=env/bin/python")[0]
    assert "Read-only file system" in refused.output[0]
    assert (packages / "only_here.py").read_text() == ""
    play(account, OFF, "a.py,python=env/bin/python")
    assert (packages / "only_here.py").read_text() == "# changed"


def runaway(code, mark=""):
    """A bot whose grandchild leaves its session and its environment, and then runs `code`."""
    orphan = f"import os, time\nif os.fork(): os._exit(0)\n{code}"
    options = "env={}, start_new_session=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL"
    start = f"subprocess.Popen([sys.executable, '-S', '-c', {orphan!r}, {mark!r}], {options})"
    return bot("import subprocess, sys", f"if not state.ply: {start}.stdout.read()", FIRST)


@pytest.fixture
def mark():
    """Goes on a runaway's command line. Whatever still has it is the test's own to end."""
    yield (mark := secrets.token_hex(8))
    for process in marked(mark):
        with suppress(psutil.Error):
            process.kill()


def marked(mark):
    return [p for p in psutil.process_iter(["cmdline"]) if mark in (p.info["cmdline"] or ())]


def test_no_child_outlives_the_run(account, mark):
    account.write({"a.py": runaway("os.close(1); time.sleep(60)", mark)})
    assert play(account, ON, "a.py")[0].result.reason == "normal"
    assert marked(mark) == []
    play(account, OFF, "a.py")
    assert len(marked(mark)) == 1


def test_no_child_outlives_a_referee_that_is_killed(account, mark):
    account.write({"a.py": runaway("time.sleep(60)", mark)})

    def orphan_of_a_killed_run(flag):
        with running(account, flag, "a.py") as referee:
            (orphan,) = wait_until(lambda: [*filter(is_an_orphan, marked(mark))])
            rest = [child.pid for child in referee.children(recursive=True)]
            referee.kill()
        wait_until(lambda: not any(map(is_running, rest)))
        return orphan

    assert not is_running(orphan_of_a_killed_run(ON).pid)
    assert is_running(orphan_of_a_killed_run(OFF).pid)


def is_an_orphan(process):
    """Its parent led the session, and has gone. The parent, with the same mark, may just have."""
    with suppress(OSError):
        return (leader := os.getsid(process.pid)) != process.pid and not is_running(leader)
    return False


def test_a_child_that_leaves_the_session_is_metered(account):
    account.write({"a.py": runaway("while time.process_time() < 0.4: pass")})
    charged = {flag: play(account, flag, "a.py")[0].log[0].cpu_seconds for flag in (ON, OFF)}
    assert charged[OFF] < 0.3 < charged[ON]


def test_a_child_that_leaves_the_session_is_paused_between_games(account, mark):
    """While the next entrant plays, the runaway's bot has no game."""
    waits = bot("import time", "time.sleep(60)", FIRST)
    account.write({"a.py": runaway("os.close(1); time.sleep(60)", mark), "b.py": waits})

    with running(account, ON, "a.py", "b.py"):
        wait_until(lambda: any(is_an_orphan(p) and is_stopped(p) for p in marked(mark)))


def is_stopped(process):
    with suppress(psutil.Error):
        return process.status() == psutil.STATUS_STOPPED
    return False
