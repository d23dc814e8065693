"""The textbook searches by the names that agents' specs use."""

from plycourt_agents.search.alpha_beta_search import alpha_beta_search
from plycourt_agents.search.deepening import Algorithm
from plycourt_agents.search.minimax import minimax_search
from plycourt_agents.search.minimax_a_b import minimax_a_b_search

ALGORITHMS: dict[str, Algorithm] = {
    "minimax-ab": minimax_a_b_search,
    "alpha-beta": alpha_beta_search,
    "minimax": minimax_search,
}
