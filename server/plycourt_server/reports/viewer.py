"""The replay viewer with its games, to be inlined in a report that works offline."""

import base64
import gzip
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote

import msgspec

from plycourt_protocol.records import GameResult
from plycourt_server.reports.grades import Grades
from plycourt_server.reports.replays import brief_of, replay_of
from plycourt_server.store.results import Results
from plycourt_server.web.assets import bundle, static_files

MOST_GAMES = 1000
MOST_BYTES = 20_000_000  # of the games as JSON, which packing makes about eight times smaller


class Embedded(NamedTuple):
    """`css` goes after `base_css()`, and `script` after `html`."""

    css: str
    html: str
    script: str


def base_css() -> str:
    """The look that the page and the report share."""
    return static_files()["css/base.css"]


def game_link(game_id: int) -> str:
    """An href that opens a game in the viewer."""
    return f"#game={game_id}"


def games_link(a: str, b: str) -> str:
    """An href that lists the games between two agents in the viewer."""
    return f"#games&a={quote(a, safe='')}&b={quote(b, safe='')}"


def embedded_viewer(results: Results, most_games: int = MOST_GAMES) -> Embedded:
    """A report is made to be passed on, so it holds nothing that the agents printed."""
    files = static_files()
    modules = {path.removeprefix("js/"): text for path, text in files.items()}
    # Base64 also keeps every name in the games away from the HTML parser.
    packed = base64.b64encode(gzip.compress(_games(results, most_games), 6, mtime=0)).decode()
    needs = "<noscript>Replaying the games needs JavaScript.</noscript>"
    return Embedded(
        css=files["css/board.css"] + files["css/replay.css"],
        html=f'<div id="viewer" data-games="{packed}">{needs}</div>',
        script=bundle("offline.js", modules),
    )


def _games(results: Results, most_games: int) -> bytes:
    ids, grades = _by_priority(results.games()), Grades.load(results)
    briefs, replays, size = [], [], 0
    for game_id in ids[:most_games]:
        record = results.record(game_id)
        replay = msgspec.json.encode(replay_of(record, grades))
        if (size := size + len(replay)) > MOST_BYTES:
            break
        briefs.append(brief_of(record.result))
        replays.append(msgspec.Raw(replay))
    briefs.sort(key=lambda brief: brief.id)
    return msgspec.json.encode({"total": len(ids), "briefs": briefs, "replays": replays})


def _by_priority(games: Iterable[GameResult]) -> list[int]:
    """Each agent's first forfeit of each kind, then a game of each pairing in turn."""
    met: Counter[frozenset[str]] = Counter()
    forfeits: set[tuple[str, str]] = set()
    ranked = []
    for result in games:
        pairing = frozenset((result.first, result.second))
        met[pairing] += 1
        new = {(result.name(fault.side), fault.reason) for fault in result.faults} - forfeits
        forfeits |= new
        ranked.append((0 if new else met[pairing], result.id))
    return [game_id for _, game_id in sorted(ranked)]
