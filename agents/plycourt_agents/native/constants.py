"""Module-level lists, sets and dicts as constants, since numba takes none of them."""

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import typeof, types
from numba.extending import (
    lower_builtin,
    make_attribute_wrapper,
    models,
    overload,
    overload_method,
    register_model,
    typeof_impl,
)

from plycourt_agents.native.numba_internals import cgutils, lower_constant

MAX_TUPLES = 64  # a longer list of them would be slow to compile, and becomes an array
MAX_KEYS = 1000  # a key is found by a scan, which past this is slower than the interpreter


@dataclass
class ConstantDict:
    """A dict that never changes, as its keys and its values in the same order."""

    key_list: Any
    value_list: Any


def as_constant(value: Any) -> Any:
    """Convert a collection to a form that numba takes: an array, a tuple or a `ConstantDict`."""
    if type(value) is dict and 0 < len(value) <= MAX_KEYS:
        return ConstantDict(as_constant(list(value)), as_constant(list(value.values())))
    if isinstance(value, set | frozenset):
        value = list(value)
    if isinstance(value, list) and not _are_few_tuples(value):
        try:
            table = np.array(value)
            if table.dtype.kind in "biuf":
                table.flags.writeable = False
                return table
        except ValueError:
            pass  # its rows differ in length
    return tuple(map(as_constant, value)) if type(value) in (list, tuple) else value


def holds_text(value: Any) -> bool:
    """Whether a set with this item has another order in each process."""
    return isinstance(value, str) or (isinstance(value, tuple) and any(map(holds_text, value)))


def _are_few_tuples(items: list[Any]) -> bool:
    """Whether this is a short list of like tuples, which are best kept as tuples.

    Unlike an array's rows, tuples can be compared, searched for, and used as keys.
    """
    shapes = {tuple(map(type, item)) if type(item) is tuple else None for item in items}
    flat = len(shapes) == 1 and None not in shapes and all(map(np.isscalar, items[0]))
    return flat and len(items) <= MAX_TUPLES


class DictType(types.IterableType):  # type: ignore[misc]
    """numba's type for a `ConstantDict`."""

    def __init__(self, keys: Any, values: Any) -> None:
        self.keys = keys
        self.members = [("key_list", keys), ("value_list", values)]
        super().__init__(f"constant dict({keys}, {values})")

    @property
    def iterator_type(self) -> Any:
        """The type of its iterator, which goes through the keys."""
        return self.keys.iterator_type


typeof_impl.register(ConstantDict)(lambda d, _: DictType(typeof(d.key_list), typeof(d.value_list)))
register_model(DictType)(lambda manager, kind: models.StructModel(manager, kind, kind.members))
make_attribute_wrapper(DictType, "key_list", "key_list")
make_attribute_wrapper(DictType, "value_list", "value_list")


@lower_constant(DictType)  # type: ignore[untyped-decorator]
def _constant(context: Any, builder: Any, kind: DictType, value: ConstantDict) -> Any:
    parts = [context.get_constant_generic(builder, k, getattr(value, n)) for n, k in kind.members]
    return cgutils.make_anonymous_struct(builder, parts)


@lower_builtin("getiter", DictType)  # type: ignore[untyped-decorator]
def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    iterate = context.get_function("getiter", signature.return_type(signature.args[0].keys))
    return iterate(builder, [builder.extract_value(args[0], 0)])


def _place(keys: Any, key: Any) -> int:
    """Return the index of a key, or -1. Only its compiled forms, below, are ever called."""
    raise NotImplementedError


def _place_of_item(keys, key):  # type: ignore[no-untyped-def]
    for place, other in enumerate(keys):
        if other == key:
            return place
    return -1


def _place_of_row(keys, key):  # type: ignore[no-untyped-def]
    for place in range(len(keys) if len(key) == keys.shape[1] else 0):
        same = 0
        while same < len(key) and keys[place, same] == key[same]:
            same += 1
        if same == len(key):
            return place
    return -1


@overload(_place)
def _overload_place(keys, key):  # type: ignore[no-untyped-def]
    return _place_of_row if getattr(keys, "ndim", 1) == 2 else _place_of_item


@overload(operator.getitem)
def _overload_getitem(table, key):  # type: ignore[no-untyped-def]
    def look_up(table, key):  # type: ignore[no-untyped-def]
        place = _place(table.key_list, key)
        if place < 0:
            raise KeyError
        return table.value_list[place]

    return look_up if isinstance(table, DictType) else None


@overload(operator.contains)
def _overload_contains(table, key):  # type: ignore[no-untyped-def]
    if isinstance(table, DictType):
        return lambda table, key: _place(table.key_list, key) >= 0
    return None


@overload(len)
def _overload_len(table):  # type: ignore[no-untyped-def]
    return (lambda table: len(table.key_list)) if isinstance(table, DictType) else None


overload_method(DictType, "keys")(lambda table: lambda table: table.key_list)
overload_method(DictType, "values")(lambda table: lambda table: table.value_list)
overload_method(DictType, "items")(
    lambda table: lambda table: list(zip(table.key_list, table.value_list))  # noqa: B905
)
