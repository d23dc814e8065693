from pathlib import Path

import pytest

from plycourt.commands import new
from plycourt_protocol.common.errors import InputError

pytestmark = pytest.mark.usefixtures("here")


def test_new_takes_a_kind_or_a_name_and_overwrites_nothing():
    new.run("best_eval.py")
    new.run("bot", Path("eval.py"))
    assert "def evaluate" in Path("best_eval.py").read_text()
    for kind, message in [("eval.py", "already exists"), ("evalutor", 'did you mean "evaluator"')]:
        with pytest.raises(InputError, match=message):
            new.run(kind)
    assert "def choose_move" in Path("eval.py").read_text()
