"""import-linter compares siblings, and so misses a cycle between a package and its own module."""

from graphlib import TopologicalSorter

import grimp

PACKAGES = ("plycourt_agents", "plycourt_protocol", "plycourt_server", "plycourt")


def test_no_module_imports_itself_however_indirectly():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 100
