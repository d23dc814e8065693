"""Globals that machine code reads from memory, so that `tune` compiles once for all its values.

The code and its fingerprint hold only where each lies and what shape it has. The memory is found by
a symbol's name, so the code can be cached.
"""

import ast
from dataclasses import dataclass
from functools import cached_property, partial
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding, ir
from numba import from_dtype, types
from numba.extending import intrinsic

from plycourt_agents.native.constants import ConstantDict, DictType, as_constant
from plycourt_agents.native.interface import VARIABLES
from plycourt_agents.native.numba_internals import cgutils, populate_array, struct_value
from plycourt_agents.native.syntax import code_of, definition_of

MAX_BYTES = 2**24  # what does not fit stays a constant
WORD = 8

_SYMBOL = "plycourt_variables"
_memory = np.zeros(MAX_BYTES // WORD, np.int64).view(np.uint8)
binding.add_symbol(_SYMBOL, _memory.ctypes.data)


@dataclass(frozen=True, eq=False)
class Variable:
    """A global that machine code reads from memory, and where in that memory it lies."""

    layout: Any
    """A `_Slot`, a `_Table`, a string, or a tuple of these."""
    example: Any
    """Its present value. Machine code may depend on the classes in this, but not on the numbers."""

    @cached_property
    def reader(self) -> Any:
        """A function that compiled code calls for its value."""
        kind = _type_of(self.layout)
        lower = partial(_lower, self.layout)
        return intrinsic(lambda context: (kind(), lambda *call: lower(*call[:2])))


class _Slot(NamedTuple):
    offset: int
    dtype: str
    shape: tuple[int, ...]


class _Table(NamedTuple):
    keys: Any
    values: Any


class _MustBeConstant(Exception):
    pass


def variables_in(namespace: dict[str, Any]) -> dict[str, Variable]:
    """Return a module's variables by name. The first call also puts their values into memory."""
    names = namespace.get(VARIABLES, {})
    if isinstance(names, list):
        found = {}
        writer = _Writer()
        for name in filter(namespace.__contains__, names):
            try:
                found[name] = Variable(writer.write(as_constant(namespace[name])), namespace[name])
            except _MustBeConstant:
                continue
        namespace[VARIABLES] = names = found
    return dict(names)


def reading_variables(function: FunctionType) -> FunctionType:
    """Copy one of Plycourt's own functions, so that it calls a reader for each variable."""
    variables = variables_in(function.__globals__)

    class Rewriter(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return ast.Call(node, [], []) if node.id in variables else node

    definition = definition_of(function.__code__)
    assert definition is not None
    code = code_of(Rewriter().visit(definition), function.__code__.co_filename)
    readers = {name: variable.reader for name, variable in variables.items()}
    namespace: dict[str, Any] = function.__globals__ | readers | {VARIABLES: {}}
    return FunctionType(code, namespace, None, function.__defaults__)


class _Writer:
    """Lays values into the memory one after another, and returns the layout of each."""

    used = 0

    def write(self, value: Any) -> Any:
        if isinstance(value, ConstantDict):
            return _Table(self.write(value.key_list), self.write(value.value_list))
        if type(value) in (tuple, str):
            return value if isinstance(value, str) else tuple(map(self.write, value))
        fits_a_word = isinstance(value, int) and value.bit_length() < 64
        if not (fits_a_word or isinstance(value, float | np.generic | np.ndarray)):
            raise _MustBeConstant
        array = np.asarray(value)
        offset = self.used
        if array.dtype.kind not in "biuf" or offset + array.nbytes > MAX_BYTES:
            raise _MustBeConstant
        _memory[offset : offset + array.nbytes] = np.frombuffer(array.tobytes(), np.uint8)
        self.used += -(-array.nbytes // WORD) * WORD
        return _Slot(offset, array.dtype.name, array.shape)


def _type_of(layout: Any) -> Any:
    if isinstance(layout, _Slot):
        item = from_dtype(np.dtype(layout.dtype))
        return types.Array(item, len(layout.shape), "C", readonly=True) if layout.shape else item
    if isinstance(layout, str):
        return types.unicode_type
    parts = [*map(_type_of, layout)]
    return DictType(*parts) if isinstance(layout, _Table) else types.Tuple(parts)


def _lower(layout: Any, context: Any, builder: Any) -> Any:
    kind = _type_of(layout)
    if isinstance(layout, str):
        return context.get_constant_generic(builder, kind, layout)
    if not isinstance(layout, _Slot):
        parts = [_lower(part, context, builder) for part in layout]
        if isinstance(layout, _Table):
            return cgutils.make_anonymous_struct(builder, parts)
        return context.make_tuple(builder, kind, parts)
    item = from_dtype(np.dtype(layout.dtype))
    module = builder.module
    memory = module.globals.get(_SYMBOL) or ir.GlobalVariable(module, ir.IntType(8), _SYMBOL)
    place = builder.gep(memory, [context.get_constant(types.intp, layout.offset)])
    place = builder.bitcast(place, context.get_data_type(item).as_pointer())
    if not layout.shape:
        return context.unpack_value(builder, item, place)
    model = np.empty(layout.shape, layout.dtype)
    array = context.make_array(kind)(context, builder)
    shape, strides = (
        [context.get_constant(types.intp, size) for size in sizes]
        for sizes in (model.shape, model.strides)
    )
    populate_array(array, place, shape, strides, model.itemsize, meminfo=None)
    return struct_value(array)
