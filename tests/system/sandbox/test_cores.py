"""Nothing of a sandboxed bot's runs on a core during another agent's turn there."""

import json
import subprocess
import sys
from itertools import product
from pathlib import Path
from typing import NamedTuple

import pytest
from support import PLYCOURT, ROOT
from user_files import bot, write

from plycourt_server.store.files import read_results
from plycourt_server.system import usable_cores

WITNESS = Path(__file__).with_name("witness.py").read_text()
TASKS = ("timer", "thread", "child", "orphan")
QUICK = ("--sandbox", "--game", "tictactoe", "--openings", "0", "--move-time", "30s")

needs_two_cores = pytest.mark.skipif(usable_cores() < 2, reason="needs two cores")
pytestmark = pytest.mark.usefixtures("here")


class Spell(NamedTuple):
    process: str
    kind: str
    start: float
    end: float
    cores: list


def witnesses(*tasks):
    files = {f"{task}.py": WITNESS.replace('TASK = "child"', f"TASK = {task!r}") for task in tasks}
    write(files)
    return list(files)


def records_in(*paths):
    records = []
    for path in paths:
        with read_results(Path(path)) as results:
            records += results.records()
    assert {record.result.reason for record in records} == {"normal"}
    return records


def spells_in(*paths):
    printed = [text for record in records_in(*paths) for text in record.output]
    lines = [line for text in printed for line in text.splitlines() if line.startswith('["')]
    return [Spell(*json.loads(line)) for line in lines]


def overlaps(spells):
    """Each turn, with each spell of another process's that was at the same time."""
    turns = [spell for spell in spells if spell.kind == "turn"]
    assert turns
    return [
        (turn, other)
        for turn, other in product(turns, spells)
        if turn.process != other.process and other.start < turn.end and turn.start < other.end
    ]


def clashes(spells):
    return [(turn, other) for turn, other in overlaps(spells) if set(turn.cores) & set(other.cores)]


@pytest.mark.parametrize("task", TASKS)
def test_a_bot_does_not_run_during_its_opponents_turn(plycourt, task):
    (file,) = witnesses(task)
    pair = (f"{file},name=a", f"{file},name=b")
    plycourt("tournament", *pair, *QUICK, "--concurrency", 1, "--out", "run.db")
    assert overlaps(spells_in("run.db")) == []


@needs_two_cores
@pytest.mark.parametrize(
    "flags", [("--concurrency", 5), ("--cluster", "local")], ids=["above the cores", "on a cluster"]
)
def test_games_at_once_keep_to_their_own_cores(plycourt, flags):
    plycourt("tournament", *witnesses(*TASKS), *QUICK, *flags, "--out", "run.db")
    spells = spells_in("run.db")
    assert {len(spell.cores) for spell in spells} == {1}
    assert overlaps(spells), "no two games were played at once"
    assert clashes(spells) == []


def test_two_commands_keep_off_each_others_cores():
    command = [*PLYCOURT, "tournament", *witnesses("timer", "child"), *QUICK, "--rounds", "4"]
    runs = [subprocess.Popen([*command, "--out", out]) for out in ("a.db", "b.db")]
    assert [run.wait() for run in runs] == [0, 0]
    assert clashes(spells_in("a.db", "b.db")) == []


@needs_two_cores
def test_a_bot_that_may_ponder_does_so_on_a_core_of_its_own(plycourt):
    ponderer, rival = witnesses("thread", "child")
    plycourt("tournament", f"{ponderer},ponder=true", rival, *QUICK, "--out", "run.db")
    spells = spells_in("run.db")
    assert any(other.kind == "awake" for _, other in overlaps(spells))
    assert clashes(spells) == []


@needs_two_cores
def test_a_bot_has_the_cores_that_it_is_given(plycourt):
    counts = "{'usable': len(os.sched_getaffinity(0)), 'listed': os.cpu_count()}"
    write({"a.py": bot("import os", f"return game.legal_moves(state)[0], {counts}")})
    agents = ("a.py,name=two", "a.py,name=one,cores=1")
    plycourt("tournament", *agents, *QUICK, "--cores", 2, "--out", "run.db")
    for record in records_in("run.db"):
        count = {"one": 1, "two": 2}[record.result.first]
        assert record.log[0].search.counters == {"usable": count, "listed": count}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (f"cores={usable_cores() + 1}", "lower --cores or its cores="),
        (f"cores={usable_cores()},ponder=true", "an agent that ponders needs its own"),
    ],
)
def test_more_cores_than_there_are_is_an_error(plycourt, options, words):
    write({"a.py": bot()})
    assert words in plycourt("tournament", f"a.py,{options}", "random", *QUICK, status=1).stderr


def test_a_paused_program_hears_that_its_game_has_ended_before_the_next_starts(plycourt):
    source = (ROOT / "tests" / "rogue.py").read_text()
    loop = "    for message in client:\n"
    write({"client.py": source.replace(loop, f"{loop}        print(message['type'])\n")})
    program = f"cmd:{sys.executable} client.py"
    plycourt("tournament", program, "random", *QUICK, "--concurrency", 1, "--out", "run.db")
    heard = [word for record in records_in("run.db") for word in "".join(record.output).split()]
    assert [word for word in heard if word in ("start", "end")] == ["start", "end", "start"]
