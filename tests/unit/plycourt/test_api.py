"""Calls of the Python API that are refused before any process starts."""

import pytest

import plycourt


@pytest.mark.parametrize(
    ("agents", "flags", "why"),
    [
        (["random"], {"move_tim": "1s"}, 'did you mean "move-time"'),
        (["random"], {"seed": "many"}, "seed must be a whole number"),
        (["random"], {"sandbox": 7}, "sandbox must be true or false"),
        ([len], {}, "neither text nor a path"),
        (["missing.toml"], {}, "cannot read missing.toml"),
    ],
)
def test_a_wrong_argument_is_explained(agents, flags, why):
    with pytest.raises(plycourt.InputError, match=why):
        plycourt.tournament(*agents, **flags)
