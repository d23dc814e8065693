"""A real scheduler and workers on loopback, each in a folder of its own."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
import trustme
from refereeing import is_running
from support import PLYCOURT, saved_games, wait_until

from plycourt_server.store.files import read_results

BOT = """
import os, random, time
import helper

def choose_move(game, state, limits):
    helper.turns += 1
    print(os.getcwd())
    if helper.turns > 40 and "STALL" in os.environ:
        open(os.environ["STALL"], "w").close()
        time.sleep(200)
    return random.choice(game.legal_moves(state))
"""
FIELD = ["bot.py", "alpha-beta+cells,compiled=false", "random", "--depth", "2", "--openings", "10"]


class Lab:
    def __init__(self, folder, stack, protocol):
        self.folder, self.stack = folder, stack
        file = folder / "scheduler.json"
        quiet = ("--protocol", protocol, "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        self.scheduler = self.dask(
            "scheduler", "scheduler", "--port", "0", "--scheduler-file", file, *quiet
        )
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def dask(self, name, *args, **env):
        (self.folder / name).mkdir()
        command = [sys.executable, "-m", "dask", *args, "--host", "127.0.0.1"]
        return self.start(command, self.folder / name, subprocess.DEVNULL, env)

    def worker(self, name, **env):
        options = ("--no-nanny", "--nthreads", "1", "--no-dashboard", "--local-directory", ".")
        options += ("--dashboard-address", "127.0.0.1:0")
        return self.dask(name, "worker", self.address, "--name", name, *options, **env)

    def start(self, command, folder, stderr, env=None):
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | (env or {}),
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            text=True,
        )
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def tournament(self, out):
        args = [
            "tournament",
            *FIELD,
            "--cluster",
            self.address,
            "--worker-wait",
            "2m",
            "--out",
            out,
        ]
        return self.start([*PLYCOURT, *args], self.folder, subprocess.PIPE)


@pytest.fixture
def lab(tmp_path, request, monkeypatch):
    protocol = getattr(request, "param", "tcp")
    if protocol == "tls":  # as docs/tournaments.md has it
        authority, prefix = trustme.CA(), "DASK_DISTRIBUTED__COMM__"
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        certificate = authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem
        certificate.write_to_path(tmp_path / "own.pem")
        monkeypatch.setenv(f"{prefix}REQUIRE_ENCRYPTION", "True")
        monkeypatch.setenv(f"{prefix}TLS__CA_FILE", str(tmp_path / "ca.pem"))
        for role in ("SCHEDULER", "WORKER", "CLIENT"):
            monkeypatch.setenv(f"{prefix}TLS__{role}__CERT", str(tmp_path / "own.pem"))
    (tmp_path / "bot.py").write_text(BOT)
    (tmp_path / "helper.py").write_text("turns = 0")
    with ExitStack() as stack:
        yield Lab(tmp_path, stack, protocol)


@pytest.mark.parametrize("lab", ["tls"], indirect=True)
def test_workers_may_die_join_or_be_refused_and_the_games_are_the_same(plycourt, tmp_path, lab):
    other = tmp_path / "site" / "plycourt-0.0.1.dist-info"
    other.mkdir(parents=True)
    (other / "METADATA").write_text("Metadata-Version: 2.1\nName: plycourt\nVersion: 0.0.1\n")
    lab.worker("stale", PYTHONPATH=str(other.parent))
    doomed = lab.worker("doomed", STALL=str(tmp_path / "stalled"))
    run = lab.tournament("cluster.db")
    wait_until((tmp_path / "stalled").exists, 120)
    (tmp_path / "helper.py").rename(tmp_path / "away")  # what the workers lack must be sent
    lab.worker("late")
    agents = [child.pid for child in psutil.Process(doomed.pid).children(recursive=True)]
    doomed.kill()
    said = run.communicate()[1]
    assert run.returncode == 0, said
    assert "was lost; its unfinished games are played again" in said
    assert "worker stale (tls" in said
    assert "it has Plycourt 0.0.1" in said
    wait_until(lambda: not any(map(is_running, agents)))

    (tmp_path / "away").rename(tmp_path / "helper.py")
    plycourt("tournament", *FIELD, "--out", "here.db")
    assert saved_games(tmp_path / "cluster.db") == saved_games(tmp_path / "here.db")
    with read_results(tmp_path / "cluster.db") as results:
        records = list(results.records())
    printed = "".join(text for record in records for text in record.output)
    assert (str(tmp_path / "doomed") in printed, str(tmp_path / "late") in printed) == (True, True)
    assert {record.result.host for record in records} == {socket.gethostname()}


def test_a_lost_scheduler_is_mended_by_resume(plycourt, tmp_path, lab):
    idle = plycourt(
        "tournament", *FIELD, "--cluster", lab.address, "--worker-wait", "1ms", status=1
    )
    assert "had no usable worker" in idle.stderr
    lab.worker("only", STALL=str(tmp_path / "stalled"))
    run = lab.tournament("run.db")
    wait_until((tmp_path / "stalled").exists, 120)
    lab.scheduler.kill()
    said = run.communicate()[1]
    assert (run.returncode, "Traceback" in said) == (1, False), said
    assert f"the scheduler at {lab.address} was lost" in said
    assert "plycourt resume run.db" in said

    done = plycourt("resume", "run.db", "--cluster", "local", "--concurrency", 1, "--json")
    assert json.loads(done.stdout)["reasons"] == {"normal": 60}
    assert "Traceback" not in done.stderr


def test_ctrl_c_stops_a_local_cluster_quietly(tmp_path):
    args = ["random", "random,name=b", "--rounds", "9999", "--concurrency", "1", "--out", "run.db"]
    command = [*PLYCOURT, "tournament", *args, "--cluster", "local"]
    with subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, process_group=0
    ) as run:
        try:
            wait_until(lambda: saved_games(tmp_path / "run.db"))
        finally:
            os.killpg(run.pid, signal.SIGINT)
        said = run.communicate()[1]
    assert (run.returncode, "Traceback" in said, "plycourt resume run.db" in said) == (
        130,
        False,
        True,
    )


def test_an_unreachable_scheduler_is_named_and_nothing_is_written(plycourt, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        done = plycourt("tournament", "--cluster", address, status=1)
    assert f"no Dask scheduler answered at {address}" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_the_missing_extra_is_named(plycourt, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['distributed'] = None")
    done = plycourt("tournament", "--cluster", "local", status=2, env={"PYTHONPATH": str(tmp_path)})
    assert 'needs the extra "cluster"' in done.stderr
