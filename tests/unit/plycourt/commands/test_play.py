import pytest

from plycourt.commands import play
from plycourt_protocol.common.errors import InputError


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        ({"side": "red"}, 'unknown side "red"'),
        ({"moves": "1212121"}, "already over: X has won"),
        ({"moves": "4", "board": "taken"}, "use only one"),
        ({"board": "taken"}, "taken: "),
        ({"out": "taken"}, "already exists"),
        ({"out": "nowhere/a.db"}, "cannot write"),
        ({"against": "remote:bob"}, "use serve"),
        ({"against": "random,name=Player 1"}, "its own name"),
    ],
)
def test_wrong_flags_are_refused_before_the_game(tmp_path, flags, why):
    (tmp_path / "taken").write_text("mine")
    paths = {flag: tmp_path / flags[flag] for flag in ("board", "out") if flag in flags}
    with pytest.raises(InputError, match=why):
        play.run(**flags | paths)
