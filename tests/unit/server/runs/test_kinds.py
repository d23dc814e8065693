"""What holds for every kind of run."""

import ast
from pathlib import Path

import msgspec
import pytest
from made_up_schedules import config

import plycourt
import plycourt_server
from plycourt_server.model.config import KINDS, config_from_fields, kind_named
from plycourt_server.reports.run_report import RunReport
from plycourt_server.runs.gauntlet import Gauntlet
from plycourt_server.tournament.schedule import Schedule


@pytest.mark.parametrize("tag", KINDS)
def test_each_line_of_the_table_names_a_whole_kind(tag):
    kind = kind_named(tag)
    assert kind.plan.__struct_config__.tag == tag
    assert kind.plan.title
    assert issubclass(kind.schedule, Schedule)
    assert issubclass(kind.report, RunReport)


def stored(run):
    return msgspec.json.decode(msgspec.json.encode(run))


def test_a_plan_is_stored_under_its_tag_and_read_back():
    run = config(3, Gauntlet(("02",)))
    assert stored(run)["plan"] == {"format": "gauntlet", "staff": ["02"]}
    assert config_from_fields(stored(run)) == run


@pytest.mark.parametrize(
    "plan", [None, [], {}, {"format": "lottery"}, {"format": []}, {"format": "gauntlet"}]
)
def test_a_damaged_plan_is_refused(plan):
    with pytest.raises(ValueError, match=r"Expected|no kind of run|missing"):
        config_from_fields(stored(config(3, Gauntlet(("02",)))) | {"plan": plan})


def classes_tested_in(path):
    """The names in a module's calls of `isinstance` and its class patterns."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.MatchClass):
            tested = node.cls
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "isinstance":
            tested = node.args[1]
        else:
            continue
        yield from (name.id for name in ast.walk(tested) if isinstance(name, ast.Name))


def test_no_code_outside_a_kind_tests_for_its_type():
    server, scripts = (Path(package.__file__).parent for package in (plycourt_server, plycourt))
    classes = {cls.__name__ for tag in KINDS for cls in kind_named(tag)} - {"RunReport"}
    # The command `league` is the league's own, and checks that its file holds one.
    kinds_own = (server / "runs", server / "league", scripts / "workflows" / "league")
    found = [
        (path.name, name)
        for path in (*server.rglob("*.py"), *scripts.rglob("*.py"))
        if path.parent not in kinds_own
        for name in classes.intersection(classes_tested_in(path))
    ]
    assert found == []
