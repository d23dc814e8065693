"""Finding where a game file's rules use chance or the clock.

The referee and each agent run their own copy of the rules, so all copies must agree. Playing games
would miss a die that is thrown only in a rare position, so the source is read instead.

    RNG = random.Random(1)
    KEYS = [RNG.getrandbits(64) for _ in range(9)]  # fine: the same in every process

    def initial():
        return tuple(random.Random(1).sample(TILES, 9))  # fine: the same at every call

    def result(state, move):
        return state + RNG.randint(1, 6)  # refused: each call moves the generator on

A function that no rule reaches, such as `evaluate` or a helper for bots, may use chance.
"""

import ast
import random
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import printable
from plycourt_protocol.games.external.game_file import OPTIONAL, REQUIRED, FileRules
from plycourt_protocol.games.external.reach import NameUse, ReachableCode, parts_of

LIBRARIES = ("random", "numpy", "secrets", "os", "uuid", "time", "timeit", "datetime")
OS_MODULES = ("posix", "nt")  # which define the functions of `os`

USES_CHANCE = "uses chance"
READS_THE_CLOCK = "reads the clock"


def refuse_chance(rules: FileRules) -> None:
    """Raise `InputError`, naming the line, if the rules may use chance or read the clock."""
    for use, what in _problems(ReachableCode(rules.source, rules.names, LIBRARIES)):
        name = printable(rules.name)
        raise InputError(
            f"{name} cannot be played: {ast.unparse(use.node)} {what} ({name}, line "
            f"{use.node.lineno}). A game may depend on nothing but its moves. For hash keys or a "
            "fixed board, draw from a seeded generator, like random.Random(1), as the file loads"
        )


def _problems(reach: ReachableCode) -> Iterator[tuple[NameUse, str]]:
    """Each use of chance or the clock that loading the file, or calling a rule, may reach."""
    yield from _problems_among(reach.while_loading(), is_loading=True, may_seed=True)
    yield from _problems_among(reach.from_function("initial"), may_seed=True)
    for rule in REQUIRED | OPTIONAL:
        if rule != "initial":
            yield from _problems_among(reach.from_function(rule, skipping="initial"))
    yield from _problems_among(reach.from_special_methods())


def _problems_among(
    uses: list[NameUse], *, is_loading: bool = False, may_seed: bool = False
) -> Iterator[tuple[NameUse, str]]:
    """Each of these uses of a name that is not repeatable, with what is wrong with it.

    A generator that outlives the call may be drawn from only after the same code has seeded it.
    That is allowed only where `may_seed`: in a search, seeding `random` would take a bot's own
    random numbers from it. As the file loads, the file's own generators are new, and need no
    seeding.
    """
    seedings = [use for use in uses if _is_seeding(use)]
    seeded = [_generator_of(use.value) for use in seedings] if may_seed else []
    seeds_its_own = any(not _is_shared(_generator_of(use.value)) for use in seedings)
    for use in uses:
        for value in parts_of(use.value):
            if what := _why_never_repeatable(value):
                yield use, what
            elif _makes_a_generator(value):
                if use.call is not None and not (_has_arguments(use.call) or seeds_its_own):
                    yield use, f"{USES_CHANCE}, since it is given no seed"
            elif (generator := _generator_of(value)) is not None:
                is_new = is_loading and not _is_shared(generator)
                if not is_new and not any(generator is other for other in seeded):
                    yield use, USES_CHANCE


def _why_never_repeatable(value: Any) -> str | None:
    """What is wrong with a function that no seed can make repeatable; otherwise None."""
    owner = _owner_of(value)
    if value is random.SystemRandom or isinstance(owner, random.SystemRandom):
        return USES_CHANCE
    if not callable(value) or isinstance(value, type):
        return None
    module, name = _module_of(owner if isinstance(owner, type) else value), _name_of(value)
    if module == "secrets" or (module == "uuid" and name in ("uuid1", "uuid4")):
        return USES_CHANCE
    if module in OS_MODULES and name in ("urandom", "getrandom", "getpid"):
        return USES_CHANCE
    if (module == "time" and name != "sleep") or (module in OS_MODULES and name == "times"):
        return READS_THE_CLOCK
    if module == "datetime" and name in ("now", "utcnow", "today"):
        return READS_THE_CLOCK
    return None


def _makes_a_generator(value: Any) -> bool:
    if isinstance(value, type):
        return issubclass(value, random.Random) or _is_numpys(value)
    return _is_numpys(value) and _name_of(value) == "default_rng"


def _generator_of(value: Any) -> object | None:
    """The generator that the value is, or draws from."""
    if value is random:
        return _owner_of(random.random)
    owner = _owner_of(value)
    if isinstance(owner, random.Random) or _is_numpys(type(owner)):
        return owner
    if _is_numpys(value):  # the module, or one of its plain functions
        return _numpys_shared_generator()
    return None


def _is_shared(generator: object) -> bool:
    """Whether it is the one behind `random.random` or `numpy.random.random`."""
    shared = (_owner_of(random.random), _numpys_shared_generator())
    return generator is not None and any(generator is one for one in shared)


def _numpys_shared_generator() -> object | None:
    module = sys.modules.get("numpy.random")
    return None if module is None else _owner_of(module.random)


def _is_seeding(use: NameUse) -> bool:
    written = use.node.attr if isinstance(use.node, ast.Attribute) else _name_of(use.value)
    return written == "seed" and use.call is not None and _has_arguments(use.call)


def _has_arguments(call: ast.Call) -> bool:
    """Whether a call has arguments. `None` does not count, as that seed asks for a random one."""
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    return any(not (isinstance(node, ast.Constant) and node.value is None) for node in given)


def _is_numpys(value: Any) -> bool:
    module = value.__name__ if isinstance(value, ModuleType) else _module_of(value)
    return module.startswith("numpy.random")


def _owner_of(value: Any) -> object:
    """The object of a bound method; otherwise the value itself."""
    return getattr(value, "__self__", value) if callable(value) else value


def _module_of(value: Any) -> str:
    return str(getattr(value, "__module__", ""))


def _name_of(value: Any) -> str:
    return str(getattr(value, "__name__", "")) if callable(value) else ""
