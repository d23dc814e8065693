"""The textbook searches by the names that agents' specs use."""

from collections.abc import Iterator, Mapping
from importlib import import_module

from plycourt_agents.search.deepening import Algorithm

# Each one's module, and its function there.
_DEFINITIONS = {
    "minimax-ab": ("plycourt_agents.search.minimax_a_b", "minimax_a_b_search"),
    "alpha-beta": ("plycourt_agents.search.alpha_beta_search", "alpha_beta_search"),
    "minimax": ("plycourt_agents.search.minimax", "minimax_search"),
}


class _Algorithms(Mapping[str, Algorithm]):
    """A table that imports a search only when it is looked up.

    A sandboxed strategy file is shown just the search that it entered with, so in its process the
    other two cannot be imported.
    """

    def __getitem__(self, name: str) -> Algorithm:
        module, function = _DEFINITIONS[name]
        algorithm: Algorithm = getattr(import_module(module), function)
        return algorithm

    def __iter__(self) -> Iterator[str]:
        return iter(_DEFINITIONS)

    def __len__(self) -> int:
        return len(_DEFINITIONS)


ALGORITHMS: Mapping[str, Algorithm] = _Algorithms()
