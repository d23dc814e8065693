"""A results file of every released format opens, whole. Never change a fixture; add one."""

import json
import shutil

import pytest
from support import ROOT

from plycourt_server.store.files import FORMAT_VERSION, read_results


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_released_file_opens_whole(plycourt, tmp_path, version):
    path = shutil.copy(ROOT / "tests" / "fixtures" / f"format-{version}.db", tmp_path / "run.db")
    report = json.loads(plycourt("report", path, "--format", "json").stdout)
    assert (report["complete"], report["reasons"]) == (True, {"normal": 2, "crash": 4})
    assert [(row["wins"], row["forfeits"]) for row in report["standings"]] == [
        (4, 0),
        (2, 0),
        (0, 4),
    ]
    assert [row["decisive_mistakes"] for row in report["accuracy"]] == [0, 2]
    assert report["games"][0]["moves"] == ["c2", "c1", "b2", "b3", "a2"]

    with read_results(path) as results:
        records = list(results.records())
        assert results.config.entrants[2].files == ("careless.py",)
    first = records[0].log[0]
    assert sum(len(record.log) for record in records) == 9
    assert (first.seconds, first.cpu_seconds, first.memory_bytes) == (0.00207, 0.001381, 29118464)
    assert (first.search.path, first.search.nodes_generated) == (["b2", "a2", "a1"], 154)
    assert records[2].result.faults[0].last_words.startswith("IndexError")
