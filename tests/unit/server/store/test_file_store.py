"""The store of users' files, and how its versions pass through a results file."""

import pytest

from plycourt_protocol.wire.limits import Limits
from plycourt_server.model.config import RunConfig
from plycourt_server.model.entrant import Entrant, Files, PythonBot
from plycourt_server.processes.versions import FileStore
from plycourt_server.runs.casual import Casual
from plycourt_server.store.files import create_results, read_results


def config_with(digest):
    files = Files(names=("bot.py",), digest=digest)
    entrant = Entrant(name="bot", limits=Limits(), agent=PythonBot(), files=files)
    return RunConfig(game="connect4", entrants=(entrant,), plan=Casual())


def test_stores_share_nothing():
    one, other = FileStore(), FileStore()
    digest = one.keep_text("bot.py", "mine")
    assert not other.is_kept(digest)
    other.keep(digest, one.files_in(digest))
    one.forget(digest)
    assert (one.is_kept(digest), other.is_kept(digest)) == (False, True)


def test_a_version_stays_as_it_was_captured(tmp_path):
    file_store = FileStore()
    (tmp_path / "bot.py").write_text("before")
    digest = file_store.capture(str(tmp_path), ["bot.py"])
    (tmp_path / "bot.py").write_text("after")
    assert [file.content for file in file_store.files_in(digest)] == [b"before"]


def test_a_results_file_carries_a_version_from_one_store_to_another(tmp_path):
    first, second = FileStore(), FileStore()
    digest = first.keep_text("bot.py", "mine")
    create_results(tmp_path / "run.db", config_with(digest), first)
    with read_results(tmp_path / "run.db", second) as results:
        results.load_versions()
    assert [file.content for file in second.files_in(digest)] == [b"mine"]


def test_a_run_is_never_begun_without_its_files(tmp_path):
    digest = FileStore().keep_text("bot.py", "mine")
    with pytest.raises(LookupError, match="file store"):
        create_results(tmp_path / "run.db", config_with(digest), FileStore())
    assert not list(tmp_path.iterdir())
