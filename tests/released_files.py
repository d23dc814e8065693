"""Copying and reading the results files that each release wrote."""

import shutil
import sqlite3
from contextlib import closing

from support import ROOT

from plycourt_server.store.files import read_results

FIXTURES = ROOT / "tests" / "fixtures"
UNFINISHED = sorted(path.stem for path in FIXTURES.glob("*-unfinished-*.db"))


def copy_of(name, folder):
    return shutil.copy(FIXTURES / f"{name}.db", folder / "run.db")


def contents(path):
    with read_results(path) as results:
        grades = results.grades("tictactoe", dict)
        return results.config, results.about, list(results.records()), results.notices(), grades


def sql(path, query):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(query).fetchall()
