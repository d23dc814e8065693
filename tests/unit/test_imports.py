from graphlib import TopologicalSorter
from importlib import import_module

import grimp
import pytest

PACKAGES = (
    "plycourt_agents",
    "plycourt_client",
    "plycourt_protocol",
    "plycourt_server",
    "plycourt",
)


def test_no_module_imports_itself_however_indirectly():
    """import-linter compares siblings, and misses a cycle between a package and its own module."""
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 100


# What the docs of a release have shown. Add to this, and never take from it.
RELEASED = {
    "plycourt": "analyze compare game load resume tournament InputError PlycourtError Run",
    "plycourt.workflows.grade": "grade_run",
    "plycourt_agents.evaluators": "EVALUATORS",
    "plycourt_agents.native": "compile_function",
    "plycourt_agents.solver.solver": "Solver",
    "plycourt_protocol.games": "parse_game",
    "plycourt_protocol.games.drawing": "draw",
    "plycourt_protocol.games.interface": "BLOCKED EMPTY NOBODY O X",
    "plycourt_protocol.games.notation": "play_moves read_moves",
    "plycourt_server.stats.match": "advantage_from_games advantage_from_pairs",
}


@pytest.mark.parametrize("module", RELEASED)
def test_a_released_import_still_works(module):
    assert set(RELEASED[module].split()) <= set(dir(import_module(module)))
