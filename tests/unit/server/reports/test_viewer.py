import base64
import gzip
import json
import re

import pytest
from shown_run import FORFEITED, GAMES, SECRET, make_shown_run

from plycourt_server.reports import viewer as embed
from plycourt_server.store.files import read_results
from plycourt_server.web.assets import bundle


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    with read_results(make_shown_run(tmp_path_factory.mktemp("saved") / "run.db")) as opened:
        yield opened


def games_in(viewer):
    packed = re.search(r'data-games="([^"]*)"', viewer.html)[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def test_every_game_is_there_without_what_the_agents_printed(results):
    games = games_in(embed.embedded_viewer(results))
    assert [brief["id"] for brief in games["briefs"]] == list(range(1, GAMES + 1))
    assert "a1 is taken" in json.dumps(games)
    assert SECRET not in json.dumps(games)


def test_a_few_games_hold_each_forfeit_and_each_pairing(results):
    games = games_in(embed.embedded_viewer(results, max_games=4))
    assert games["total"] == GAMES
    assert [brief["id"] for brief in games["briefs"]] == [1, 3, 5, FORFEITED]


def test_the_games_are_bounded_in_bytes_too(results, monkeypatch):
    monkeypatch.setattr(embed, "MAX_BYTES", 10_000)
    replays = games_in(embed.embedded_viewer(results))["replays"]
    assert 8_000 < len(json.dumps(replays, separators=",:", ensure_ascii=False)) < 10_100


def test_nothing_inlined_can_end_its_element(results):
    viewer = embed.embedded_viewer(results)
    assert not re.search("</(script|style)|<!--", viewer.script + viewer.css + embed.base_css())


@pytest.mark.parametrize("line", ["export default 1;", 'import * as all from "./b.js";'])
def test_a_module_that_cannot_be_embedded_is_refused(line):
    with pytest.raises(ValueError, match=r"a\.js: cannot embed"):
        bundle("a.js", {"a.js": f"{line}\n"})
