from bench.fuzz import fuzz


def test_junk_raises_only_the_protocols_own_error():
    outcomes = fuzz(cases=2000, seed=0)
    reached = {"refused", "hello", "move", "protocol_error", "illegal_move", "open", "closed"}
    assert reached <= set(outcomes)
