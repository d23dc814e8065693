"""Reading and upgrading results files of older formats."""

import json

import pytest
from released_files import FIXTURES, UNFINISHED, contents, copy_of, sql

from plycourt_protocol.wire.limits import Limits
from plycourt_server.model.entrant import BuiltIn, Program, PythonBot, RemoteSeat
from plycourt_server.store import format_2
from plycourt_server.store.files import write_results
from plycourt_server.store.results import FORMAT_VERSION


def test_a_league_reads_the_same_before_and_after_its_upgrade(tmp_path):
    before = contents(copy_of("format-2-league", tmp_path))
    after = contents(copy_of("format-3-league", tmp_path))
    assert before[0] == after[0]
    assert [record.result.moves for record in before[2]] == [r.result.moves for r in after[2]]


def test_every_format_has_its_fixtures():
    versions = {str(version) for version in range(1, FORMAT_VERSION + 1)}
    assert {path.stem[-1] for path in FIXTURES.glob("format-?.db")} == versions
    assert {name.split("-")[1] for name in UNFINISHED} == versions


def test_an_upgrade_keeps_everything_and_gives_the_present_tables(tmp_path):
    path = copy_of("format-1", tmp_path)
    sql(path, "INSERT INTO notices VALUES ('careless: hm'), ('careless2: hm'), ('a worker left')")
    before, moves = contents(path), sql(path, "SELECT * FROM moves")
    with write_results(path) as results:
        results.add_notices([])
    assert contents(path) == before
    assert [row[:-1] for row in sql(path, "SELECT * FROM moves")] == moves
    assert sql(path, "SELECT agent FROM notices") == [("careless",), (None,), (None,)]
    columns = "SELECT t.name, c.* FROM sqlite_master t, pragma_table_info(t.name) c ORDER BY 1, 2"
    assert sql(path, columns) == sql(FIXTURES / "format-2.db", columns)

    with write_results(path) as results:
        results.reconfigure(results.config, forget=["careless"])
    assert (
        sql(path, "SELECT count(*) FROM logs UNION ALL SELECT count(*) FROM notices") == [(2,)] * 2
    )


CLIENT = ["{python}", "-P", "-m", "plycourt_agents"]
BRIDGE = ["{python}", "-P", "-m", "plycourt_agents.bridge"]


@pytest.mark.parametrize(
    ("old", "agent", "written"),
    [
        ({}, RemoteSeat(), "remote:x"),
        (
            {"command": [*CLIENT, "alpha-beta+windows,order=left,set.OPEN_TWO=3"]},
            BuiltIn("alpha-beta", "windows", (("order", "left"),)),
            "alpha-beta+windows,order=left,set.OPEN_TWO=3",
        ),
        (
            {"command": [*CLIENT, "engine+./c++,a=1.py,pvs=no"], "files": ["c++,a=1.py"]},
            BuiltIn("engine", None, (("pvs", "no"),)),
            "engine+FILE,pvs=no",
        ),
        (
            {"command": [*CLIENT, "./Lee, J.py,set.BOOK=b.py"], "files": ["Lee, J.py"]},
            PythonBot(),
            "FILE,set.BOOK=b.py",
        ),
        (
            {"command": [*CLIENT, ".,python=/env/bin/python"], "files": ["src/bot.py"]},
            PythonBot((("python", "/env/bin/python"),)),
            "FILE,python=/env/bin/python",
        ),
        ({"command": [*CLIENT, "./Lee, J.py"], "problem": "too large"}, PythonBot(), "FILE"),
        (
            {"command": ["./bot"], "bridge": [*BRIDGE, "gtp"]},
            Program(("./bot",), "gtp"),
            "gtp:./bot",
        ),
        (
            {"command": ["{python}", "-c", "x"]},
            Program(("{python}", "-c", "x")),
            "cmd:'{python}' -c x",
        ),
    ],
)
def test_each_kind_of_old_entrant_gets_its_type(old, agent, written):
    (entrant,) = old_config(old).entrants
    assert (entrant.agent, entrant.written_with("FILE")) == (agent, written)
    assert entrant.files.is_folder == (old.get("files") == ["src/bot.py"])


def test_a_late_hand_in_gets_the_depth_that_an_old_class_had():
    student = {"command": [*CLIENT, "."], "students": [{"name": "Ann"}], "limits": {"depth": 7}}
    assert old_config(student).limits == Limits(depth=7)
    assert not old_config(student).entrants[0].trusted
    assert old_config(student | {"students": []}).limits == Limits()


def old_config(entrant):
    entrants = [{"name": "x", "limits": {}} | entrant]
    config = {"game": "connect4", "entrants": entrants, "plan": {"format": "round-robin"}}
    return format_2.read_config(json.dumps(config))
