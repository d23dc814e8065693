"""The kinds of built-in agent.

Every one is imported just to read a spec, so it leaves heavy imports to its `load`.
"""

from plycourt_agents.kinds import engine, mcts, random_mover, solver, textbook

KINDS = {
    kind.name: kind
    for kind in (engine.KIND, mcts.KIND, random_mover.KIND, solver.KIND, *textbook.KINDS)
}
