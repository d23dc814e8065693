"""The agent `mcts`: Monte Carlo tree search, which needs no evaluator."""
