"""Games whose rules are not ours: a user's game file, or one of OpenSpiel's."""
