"""Finding a strategy file's evaluate, move_gen and deep_enough, however their names are spelt.

A function that its author meant for the search must never be ignored in silence. So any function
whose name suggests one of those roles is used by the search, or is a helper of one that is used, or
else is an error.
"""

from collections.abc import Iterable, Iterator, Mapping
from inspect import getmembers_static, isclass, isroutine, signature, unwrap
from types import CodeType
from typing import Any, NamedTuple

from plycourt_client.adapters.strategy_names import resembles, role_of
from plycourt_protocol.common.errors import InputError

PARAMETER_LISTS: dict[str, list[tuple[str, ...]]] = {
    "evaluate": [("game", "state"), ("game", "state", "player")],
    "move_gen": [("game", "state")],
    "deep_enough": [("game", "state", "depth", "limit")],
}


class FoundFunctions(NamedTuple):
    """The functions of a strategy file that the search will call, and warnings about others."""

    names: dict[str, str]
    """The file's own name for each role that it fills. It always fills "evaluate"."""
    notes: list[str]


def find_functions(namespace: Mapping[str, Any], file: str) -> FoundFunctions:
    """Find which of the file's definitions the search will call. Raises `InputError`."""
    names = {}
    for role in PARAMETER_LISTS:
        fitting = [name for name in named_for(role, namespace) if _fits(namespace[name], role)]
        if fitting:
            names[role] = role if role in fitting else fitting[0]
    if "evaluate" not in names:
        raise _no_evaluate_error(namespace, file)

    in_use = names_reached_from(names.values(), namespace)
    notes = []
    for role in PARAMETER_LISTS:
        if role in names:
            _refuse_second_definition(role, names[role], namespace, in_use, file)
            continue
        for name in named_for(role, namespace):
            if name not in in_use:
                raise _wrong_parameters_error(name, role, file)
            notes.append(
                f"the search does not use {name} in {file}, which is taken for a helper; "
                f"it would use {_forms_of(name, role)}"
            )
        for name in _misspelt_for(role, namespace):
            if name not in in_use:
                raise InputError(
                    f"{name} in {file} is never used; if the search is to use it, write "
                    f"{_forms_of(role, role)}, and otherwise remove it"
                )
    return FoundFunctions(names, notes)


def named_for(role: str, namespace: Mapping[str, Any]) -> list[str]:
    """List the functions whose names suit this role, whatever their parameters."""
    return [
        name
        for name, value in namespace.items()
        if role_of(name) == role and callable(value) and not isclass(value)
    ]


def accepts(function: Any, arguments: int) -> bool:
    """Whether the function can be called with so many arguments."""
    try:
        signature(function).bind(*range(arguments))
    except (TypeError, ValueError):
        return False
    return True


def names_reached_from(starts: Iterable[str], namespace: Mapping[str, Any]) -> set[str]:
    """Return these names, and all that their code mentions, directly or through helpers."""
    reached, waiting = set(), list(starts)
    while waiting:
        name = waiting.pop()
        if name in namespace and name not in reached:
            reached.add(name)
            waiting.extend(_names_mentioned_by(namespace[name]))
    return reached


def _names_mentioned_by(value: Any) -> Iterator[str]:
    """The names that a function's code uses, or the code of a class's or an object's methods."""
    if isroutine(value):
        functions = [value]
    else:
        owner = value if isclass(value) else type(value)
        functions = [member for _, member in getmembers_static(owner, isroutine)]
    for function in functions:
        code = getattr(unwrap(function), "__code__", None)
        if code is not None:
            yield from _names_in_code(code)


def _names_in_code(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):  # a lambda, a comprehension or an inner function
            yield from _names_in_code(constant)


def _fits(function: Any, role: str) -> bool:
    return any(accepts(function, len(parameters)) for parameters in PARAMETER_LISTS[role])


def _misspelt_for(role: str, namespace: Mapping[str, Any]) -> list[str]:
    """The names of the file's own functions that are nearly right for the role."""
    return [
        name
        for name, value in namespace.items()
        if isroutine(value)
        and getattr(value, "__module__", None) == namespace["__name__"]
        and role_of(name) is None
        and resembles(name, role)
    ]


def _refuse_second_definition(
    role: str, chosen: str, namespace: Mapping[str, Any], in_use: set[str], file: str
) -> None:
    for name in named_for(role, namespace):
        if name not in in_use and namespace[name] is not namespace[chosen]:
            raise InputError(
                f"{file} has both {chosen} and {name}, which are two names for the search's "
                f"{role}; keep one, and remove or rename the other"
            )


def _no_evaluate_error(namespace: Mapping[str, Any], file: str) -> InputError:
    if named := named_for("evaluate", namespace):
        return _wrong_parameters_error(named[0], "evaluate", file)
    message = f"{file} has no function evaluate; it needs {_forms_of('evaluate', 'evaluate')}"
    if misspelt := _misspelt_for("evaluate", namespace):
        message += f". If {misspelt[0]} is that function, rename it"
    return InputError(message)


def _wrong_parameters_error(name: str, role: str, file: str) -> InputError:
    return InputError(
        f"{name} in {file} has the wrong parameters; write {_forms_of(name, role)}, "
        "or rename it if it is not meant for the search"
    )


def _forms_of(name: str, role: str) -> str:
    """How to define a function of this name for the role: `def MoveGen(game, state)`."""
    forms = [f"`def {name}({', '.join(parameters)})`" for parameters in PARAMETER_LISTS[role]]
    return " or ".join(forms)
