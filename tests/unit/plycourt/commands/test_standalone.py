from pathlib import Path

import pytest

from plycourt.commands import standalone
from plycourt_protocol.common.errors import InputError

pytestmark = pytest.mark.usefixtures("here")


def test_a_game_with_extra_turns_is_refused():
    with pytest.raises(InputError, match="players always alternate"):
        standalone.run(game="kalah")


def test_no_file_is_replaced():
    standalone.run()
    Path("connect4.py").write_text("my changes")
    with pytest.raises(InputError, match="already exists"):
        standalone.run()
    assert Path("connect4.py").read_text() == "my changes"


@pytest.mark.parametrize(
    ("name", "why"), [("a.txt", "must end in .py or .ipynb"), ("math.py", "would hide")]
)
def test_a_file_that_could_not_be_run_is_refused(name, why):
    with pytest.raises(InputError, match=why):
        standalone.run(out=Path(name))


@pytest.mark.parametrize("reference", ["mcts", "alpha-beta,move-time=1s"])
def test_an_opponent_that_one_file_cannot_hold_is_refused(reference):
    with pytest.raises(InputError, match="one file cannot hold"):
        standalone.run(reference=reference)
