"""A bot is never told that it has more time than the referee will wait."""

import json

import pytest
from user_files import bot, write

USES_ITS_TIME = bot(
    "import time",
    "while limits.time_left() > 2.7: time.sleep(0.01)",
    "return game.legal_moves(state)[0], {'ms': int(1000 * limits.time_left())}",
)
KAGGLE = """
def agent(observation, configuration):
    print("promised", configuration.actTimeout + observation.remainingOverageTime)
    return 3
"""


def test_a_bot_that_watches_its_time_under_a_depth_limit_moves(here, plycourt):
    write({"a.py": USES_ITS_TIME})
    done = plycourt("analyze", "--agent", "a.py,watchdog=3s", "--depth", 7, "--json")
    assert 0 < json.loads(done.stdout)["counters"]["ms"] < 2700


@pytest.mark.parametrize(
    ("options", "patience"), [("watchdog=1.5s", 1.5), ("clock=60s+2s,move-time=3s", 3)]
)
def test_a_kaggle_agent_is_promised_no_more_overage_than_there_is(
    here, plycourt, options, patience
):
    write({"a.py": KAGGLE})
    said = plycourt("analyze", "--agent", f"a.py,{options}", "--depth", 7).stderr
    assert patience - 0.1 < float(said.partition("promised")[2].split()[0]) <= patience
