"""What entering decides for each kind of agent: its type, its trust, its limits and the seed."""

import json
from pathlib import Path

import pytest
from user_files import bot, write, zipped

from plycourt.workflows.entrants import EntryOptions, enter, enter_all
from plycourt.workflows.league.setup import new_league
from plycourt.workflows.runs.tournament import configure
from plycourt_agents.kinds import launched_spec
from plycourt_agents.specs import parse_agent
from plycourt_client.adapters.bot import read_launched
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import parse_game
from plycourt_protocol.wire.limits import Limits
from plycourt_server.model.entrant import BuiltIn, Program, PythonBot, RemoteSeat
from plycourt_server.processes.commands import describe
from plycourt_server.processes.versions import FileStore

GAME = parse_game("connect4")
SECOND, DEPTH = Limits(move_time=1.0), Limits(depth=7)


@pytest.fixture(autouse=True)
def _some_agents(here):
    write({"class/ann.py": bot(), "class/bo/bot.py": bot(), "ann.zip": zipped({"bot.py": bot()})})
    write({"mine.py": "N = 1\n" + bot(), "project/solution.py": bot(), "eval.py": ""})


@pytest.mark.parametrize(
    ("text", "agent", "written"),
    [
        (
            "Minimax-AB+Cells, depth=6, order=left",
            BuiltIn("minimax-ab", "cells", (("order", "left"),)),
            "minimax-ab+cells,order=left",
        ),
        ("engine+eval.py", BuiltIn("engine"), "engine+FILE"),
        ("random,name=x", BuiltIn("random"), "random"),
        (
            "mine.py,set.N=2,interface=plycourt",
            PythonBot((("interface", "plycourt"),)),
            "FILE,interface=plycourt,set.N=2",
        ),
        ("stdio:sh 'a b'", Program(("sh", "a b"), "stdio"), "stdio:sh 'a b'"),
        ("cmd:sh", Program(("sh",)), "cmd:sh"),
        ("Remote: al", RemoteSeat(), "remote:al"),
    ],
)
def test_a_spec_becomes_data_and_can_be_written_again(text, agent, written):
    entrant = enter(text, GAME, Limits())
    assert (entrant.agent, entrant.written_with("FILE")) == (agent, written)


@pytest.mark.parametrize("name", ["a b/zoë.py", "Smith, J.py", "a.py,x=1.py", "team/src/bot.py"])
def test_a_launched_bot_is_the_one_that_entered(name, monkeypatch):
    write({name: 'BOOK = "a.py"\n' + bot()})
    text = name.removesuffix("/src/bot.py") + ",interface=plycourt,set.BOOK=b.py,depth=2,name=x"
    entrant = enter(text, GAME, Limits(), EntryOptions(sandbox=False))
    main = Path(name).absolute()
    monkeypatch.chdir(entrant.files.folder)
    file, options = read_launched(json.loads(describe(entrant)))
    assert file == (main, Path.cwd(), {"BOOK": "b.py"})
    assert options == {"python": None, "interface": "plycourt", "player": None}


@pytest.mark.parametrize(
    "text", ["engine+c++/x,y=1.py,table=8MB", "alpha-beta+windows,set.OPEN_TWO=3"]
)
def test_a_launched_built_in_agent_is_the_one_that_entered(text):
    write({"c++/x,y=1.py": ""})
    entrant, typed = enter(text, GAME, Limits()), parse_agent(text, GAME)
    spec = launched_spec(json.loads(describe(entrant)), Path(entrant.files.folder or ""))
    for field in ("kind", "evaluator", "options", "settings"):
        assert getattr(spec, field) == getattr(typed, field)


@pytest.mark.parametrize(
    ("agents", "flag", "sandboxed", "trusted"),
    [
        (["mine.py", "project"], None, False, True),
        (["mine.py"], True, True, False),
        (["class"], None, True, False),
        (["ann.zip"], None, True, False),
        (["class", "mine.py", "alpha-beta+eval.py"], None, True, False),
        (["class"], False, False, False),
    ],
)
def test_whose_the_agents_are_decides_the_sandbox(agents, flag, sandboxed, trusted):
    staff = ["random", "mine.py,name=staff"]
    lineup = enter_all(agents, GAME, Limits(), EntryOptions(sandbox=flag), staff=staff)
    assert {(e.sandboxed, e.trusted) for e in lineup.players} == {(sandboxed, trusted)}
    assert [(e.sandboxed, e.trusted) for e in lineup.staff] == [(False, True), (sandboxed, True)]


@pytest.mark.parametrize(
    ("agents", "given", "players", "staff"),
    [
        (["mine.py"], Limits(), DEPTH, DEPTH),
        (["class"], Limits(), SECOND, SECOND),
        (["ann.zip"], Limits(), SECOND, SECOND),
        (["class"], Limits(memory=10**9), *[Limits(move_time=1.0, memory=10**9)] * 2),
        (["class"], Limits(clock=9.0), *[Limits(clock=9.0)] * 2),
        (["class,depth=2"], Limits(), Limits(depth=2), SECOND),
    ],
)
def test_a_class_gets_a_second_a_move_unless_a_limit_is_given(agents, given, players, staff):
    lineup = enter_all(agents, GAME, given, staff=["random", "alpha-beta,depth=9"])
    assert {entrant.limits for entrant in lineup.players} == {players}
    assert [entrant.limits for entrant in lineup.staff] == [staff, Limits(depth=9).over(given)]


def test_a_class_and_a_league_draw_their_own_seeds_and_others_keep_1():
    classes = [configure(["class"]) for _ in range(2)]
    leagues = [new_league("connect4", Limits(), "4", FileStore()).config for _ in range(2)]
    assert len({1, *(config.seed for config in classes + leagues)}) == 5
    assert len({config.openings for config in classes + leagues}) == 4
    assert configure(["class"], seed=1).seed == 1
    assert configure(["mine.py"], staff=["class"]).seed == 1
    assert configure(["mine.py", "project"], entry=EntryOptions(sandbox=True)).seed == 1


@pytest.mark.parametrize(
    ("agents", "share", "message"),
    [
        ("class", ["nowhere"], 'no file or folder "nowhere"'),
        ("class", ["empty"], "has no file to share"),
        ("class", ["class/bo/bot.py", "other/bot.py"], "have one name"),
        ("mine.py", ["eval.py"], "none has entered"),
    ],
)
def test_a_wrong_share_is_explained(agents, share, message):
    write({"empty/.hidden": "", "other/bot.py": ""})
    with pytest.raises(InputError, match=message):
        enter_all([agents], GAME, Limits(), EntryOptions(share=[*map(Path, share)]))


@pytest.mark.parametrize(
    "name",
    [
        "last{0}_{0}_9{0:05}_bot.py",
        "Student {0}_{0}_assignsubmission_file/bot.py",
        "wrapper/submission_{0}/bot.py",
        "student{0}.py",
    ],
    ids=["canvas", "moodle", "gradescope", "plain"],
)
def test_a_download_of_too_many_is_refused_by_its_names_alone(name, monkeypatch):
    files = {name.format(number): "" for number in range(1, 1002)}
    write({"all.zip": zipped(files), **{f"all/{path}": "" for path in files}})
    monkeypatch.setattr("plycourt.workflows.entrants.submissions.field.find_hand_ins", None)
    monkeypatch.setattr("plycourt.workflows.entrants.submissions.archives._members", None)
    for text in ("all.zip", "all"):
        with pytest.raises(InputError, match="1,001 hand-ins, more than the limit of 1,000"):
            enter_all([text], GAME, Limits())


def test_a_students_many_files_count_as_one_hand_in():
    names = (
        f"s{student}_{student}_9{student}{n:03}_f{n}.py" for student in (1, 2) for n in range(501)
    )
    write({"all.zip": zipped(dict.fromkeys(names, ""))})
    assert len(enter_all(["all.zip"], GAME, Limits()).players) == 2
