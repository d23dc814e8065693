"""`perf_counter`, by calling the C function behind it, which needs no GIL."""

import ctypes
import sys
from time import perf_counter
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from plycourt_agents.native.stand_ins import stands_in_for

_RETURNS_BY_POINTER = sys.version_info >= (3, 13)
_NAME = "PyTime_PerfCounterRaw" if _RETURNS_BY_POINTER else "_PyTime_GetPerfCounter"
_NANOSECONDS = ir.IntType(64)

# Calling it by name, not by address, lets the code be cached.
binding.add_symbol(_NAME, ctypes.cast(ctypes.pythonapi[_NAME], ctypes.c_void_p).value)


def _read_clock(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    if _RETURNS_BY_POINTER:
        out = cgutils.alloca_once(builder, _NANOSECONDS)
        kind = ir.FunctionType(ir.IntType(32), [out.type])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, _NAME), [out])
        now = builder.load(out)
    else:
        kind = ir.FunctionType(_NANOSECONDS, [])
        now = builder.call(cgutils.get_or_insert_function(builder.module, kind, _NAME), [])
    return builder.fdiv(builder.sitofp(now, ir.DoubleType()), ir.DoubleType()(1e9))


stands_in_for(perf_counter)(intrinsic(lambda context: (types.float64(), _read_clock)))
