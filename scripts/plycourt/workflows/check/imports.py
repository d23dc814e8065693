"""Telling a bot's author of imports that work at home, and would fail in a class's sandbox."""

import ast
from collections.abc import Iterator

from msgspec import structs

from plycourt.workflows.check.findings import Finding
from plycourt_client.adapters.sources import imported_paths, parse_text, source_text
from plycourt_server.model.entrant import Entrant
from plycourt_server.processes.commands import modules_for
from plycourt_server.processes.sandbox.view import OUR_PACKAGES
from plycourt_server.processes.versions import FileStore


def check_imports(entrant: Entrant, file_store: FileStore) -> Iterator[Finding]:
    """Yield a warning for each file that imports a part of Plycourt that the sandbox hides."""
    shown = modules_for(structs.replace(entrant, trusted=False))
    for file in file_store.files_in(entrant.digest):
        is_python = file.name.lower().endswith(".py")
        tree = parse_text(source_text(file.content or b"")) if is_python else None
        if tree is None:
            continue
        tree.body = [statement for statement in tree.body if not _is_main_block(statement)]
        ours = (path for path in imported_paths(tree) if path.partition(".")[0] in OUR_PACKAGES)
        if hidden := sorted(path for path in ours if not _is_within(path, shown)):
            detail = (
                f"{file.name} imports {hidden[0]}, which a class's sandbox hides. A bot that you "
                "hand in may use the rules, in plycourt_protocol, but none of Plycourt's searches"
            )
            yield Finding("warn", "imports only what a class may use", detail)


def _is_main_block(statement: ast.stmt) -> bool:
    """Whether it is `if __name__ == "__main__":`, which does not run in a game."""
    match statement:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()])):
            return True
    return False


def _is_within(path: str, modules: tuple[str, ...]) -> bool:
    return any(f"{path}.".startswith(f"{module}.") for module in modules)
