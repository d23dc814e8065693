"""A bot is never told that it has more time than the referee will wait."""

import json

import pytest
from user_files import bot, write

from plycourt_client.player import Budget
from plycourt_protocol.wire.limits import Limits
from plycourt_server.referee.account import Account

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


@pytest.mark.parametrize(
    "limits",
    [
        Limits(depth=7),
        Limits(nodes=1000, watchdog=0.02),
        Limits(depth=7, watchdog=5, grace=0),
        Limits(cpu_time=600),
        Limits(cpu_time=600, watchdog=2),
        Limits(clock=0.1, increment=5),
        Limits(clock=600, move_time=1),
        Limits(cpu_time=600, move_time=1, watchdog=0.1),
    ],
    ids=repr,
)
def test_time_left_is_within_the_referees_patience(limits):
    account = Account(limits)
    budget = Budget.for_turn(account.turn_limits())
    assert 0 < budget.time_left() < account.patience()
    assert (budget.longest or 0) <= budget.max_wait <= account.patience()


def test_a_depth_limit_is_still_no_time_limit_to_a_search():
    budget = Budget.for_turn(Account(Limits(depth=7)).turn_limits())
    assert (budget.seconds, budget.longest) == (None, None)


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
