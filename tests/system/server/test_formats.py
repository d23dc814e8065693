"""A results file of every released format opens, whole. Never change a fixture; add one.

Beside each unfinished one is a list of all the games that its own release ended with.
"""

import json

import pytest
from msgspec import structs
from released_files import FIXTURES, UNFINISHED, contents, copy_of, sql

from plycourt_protocol.wire.limits import Limits
from plycourt_server.model.entrant import BuiltIn, Program, PythonBot, Student
from plycourt_server.store.files import read_results, write_results
from plycourt_server.store.results import FORMAT_VERSION

ONE_SECOND = Limits(move_time=1.0)


def listed(done):
    games = json.loads(done.stdout)["games"]
    return [f"{g['id']} {g['first']} {g['second']} {' '.join(g['moves'])}" for g in games]


@pytest.mark.parametrize(
    ("version", "moves", "logged", "figures"),
    [
        (1, "c2 c1 b2 b3 a2", 9, (0.00207, 0.001381, 29118464)),
        (2, "c2 c1 b2 b1 a2", 11, (0.002563, 0.001172, 19861504)),
        (3, "c2 c1 b2 b1 a2", 11, (0.002187, 0.000788, 19578880)),
    ],
)
def test_a_released_file_opens_whole(plycourt, tmp_path, version, moves, logged, figures):
    path = copy_of(f"format-{version}", tmp_path)
    before = path.read_bytes()
    report = json.loads(plycourt("report", path, "--format", "json").stdout)
    assert (report["complete"], report["reasons"]) == (True, {"normal": 2, "crash": 4})
    assert [(row["wins"], row["forfeits"]) for row in report["standings"]] == [
        (4, 0),
        (2, 0),
        (0, 4),
    ]
    assert [row["decisive_mistakes"] for row in report["accuracy"]] == [0, 2]
    assert report["games"][0]["moves"] == moves.split()

    config, _, records, _, _ = contents(path)
    first = records[0].log[0]
    assert config.entrants[2].files.names == ("careless.py",)
    assert sum(len(record.log) for record in records) == logged
    assert (first.seconds, first.cpu_seconds, first.memory_bytes) == figures
    assert (first.search.path, first.search.nodes_generated) == (["b2", "a2", "a1"], 154)
    assert (records[0].result.sides, records[0].result.round) == ("XOXOX", 1)
    assert records[2].result.faults[0].last_words.startswith("IndexError")
    assert "4. random (O) plays" in plycourt("replay", path, 1).stdout
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_a_class_opens_with_every_kind_of_entrant_and_its_shared_files(plycourt, tmp_path):
    path = copy_of("format-3-class", tmp_path)
    with read_results(path) as results:
        ann, bo, zero, first = results.config.entrants
        assert [file.name for file in results.files(ann.files.shared)] == ["helper.py"]
        assert [file.name for file in results.files(bo.digest)] == ["src/bot.py"]
    assert (ann.agent, ann.parameters, ann.limits) == (PythonBot(), (("N", "1"),), ONE_SECOND)
    assert (bo.files.is_folder, bo.sandboxed, bo.trusted, zero.trusted) == (True, True, False, True)
    assert zero.agent == BuiltIn("alpha-beta", None, (("compiled", "false"),))
    assert first.agent == Program(("sh", "first.sh"), "stdio")
    assert "\nAnn,,," in plycourt("report", path, "--format", "gradebook").stdout


@pytest.mark.parametrize("name", UNFINISHED)
def test_an_unfinished_file_resumes_to_the_games_of_its_own_release(plycourt, tmp_path, name):
    path = copy_of(name, tmp_path)
    saved = contents(path)[2]
    expected = (FIXTURES / f"{name}.txt").read_text().splitlines()
    assert len(saved) < len(expected)
    assert listed(plycourt("resume", path, "--json", "--concurrency", 1)) == expected
    assert all(record in contents(path)[2] for record in saved)
    assert sql(path, "PRAGMA user_version") == [(FORMAT_VERSION,)]


def test_a_newcomer_changes_no_game_of_an_old_file(plycourt, tmp_path):
    name = "format-1-unfinished-gauntlet"
    path, expected = copy_of(name, tmp_path), (FIXTURES / f"{name}.txt").read_text().splitlines()
    games = listed(plycourt("resume", path, "--add", "random,name=new", "--json"))
    assert (games[:48], len(games)) == (expected, 64)
    assert contents(path)[0].entrants[-1].limits == Limits(depth=7)
    assert listed(plycourt("resume", path, "--replay", "a", "--json")) == games


def test_a_file_keeps_who_moved_and_whose_an_entrant_is(plycourt, tmp_path):
    path = copy_of("format-2", tmp_path)
    student = Student(name="Zoë", id="0042", late=True, submitted="2026-10-01T12:00:00+00:00")
    with write_results(path) as results:
        first, *others = results.config.entrants
        entrants = (structs.replace(first, students=(student,)), *others)
        results.reconfigure(structs.replace(results.config, entrants=entrants))
    assert contents(path)[0].entrants[0].students == (student,)

    sql(path, "UPDATE games SET sides = 'XOOOX' WHERE id = 1")
    assert sql(path, "SELECT side, agent FROM moves LIMIT 1") == [("O", "random")]
    assert "\n1,3,random,O,b2," in plycourt("report", path, "--rows", "moves").stdout
    assert "3. random (O) plays b2" in plycourt("replay", path, 1).stdout
