"""Python's operators for users' code. Where an int would not fit a word, these raise an error."""

import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic

from plycourt_agents.native.interface import stands_in_for
from plycourt_agents.native.numba_internals import Callee, TypingError, impl_ret_borrowed

_WORD = types.int64
_BEYOND_A_WORD = 2.0**63


def masked_shift(mask: Any, bits: Any, places: Any) -> Any:
    """Bitboards are often shifted too far, and what is lost would be masked off in any case."""
    return mask & bits << places


def within_a_word(number: Any) -> Any:
    """A number that is about to be made an int."""
    return number


def _checked(instruction: str) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = getattr(builder, f"{instruction}_with_overflow")(*args)
        with builder.if_then(builder.extract_value(result, 1), likely=False):
            context.call_conv.return_user_exc(builder, OverflowError, ())
        return builder.extract_value(result, 0)

    return intrinsic(lambda context, a, b: (_WORD(_WORD, _WORD), lower))


_add, _subtract, _multiply = map(_checked, ("sadd", "ssub", "smul"))


def _callee(function: Callable[..., Any]) -> Any:
    return Callee(function, forceinline=True)


@_callee
def _power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise OverflowError  # Python's answer is a float
    result = 1
    while exponent:
        result = _multiply(result, base) if exponent & 1 else result
        exponent >>= 1
        base = _multiply(base, base) if exponent else base
    return result


@_callee
def _shift_left(bits: int, places: int) -> int:
    if not 0 <= places < 64 or bits << places >> places != bits:
        raise OverflowError
    return bits << places


@_callee
def _shift_right(bits: int, places: int) -> int:
    if places < 0:
        raise OverflowError
    return bits >> min(places, 63)


@_callee
def _masked_shift(mask: int, bits: int, places: int) -> Any:
    return mask & (bits << places if mask >= 0 and 0 <= places < 64 else _shift_left(bits, places))


@_callee
def _within_a_word(number: float) -> float:
    if not abs(number) < _BEYOND_A_WORD:
        raise OverflowError
    return number


# numba's own products of vectors and matrices need scipy.


@_callee
def _vector_by_vector(a: Any, b: Any) -> Any:
    if not 0 < len(a) == len(b):
        raise ValueError
    total = a[0] * b[0]
    for k in range(1, len(a)):
        total += a[k] * b[k]
    return total


@_callee
def _vector_by_matrix(a: Any, b: Any) -> Any:
    if not 0 < len(a) == len(b):
        raise ValueError
    total = a[0] * b[0]
    for k in range(1, len(a)):
        factor = a[k]
        for j in range(len(total)):
            total[j] += factor * b[k, j]
    return total


@_callee
def _matrix_by_vector(a: Any, b: Any) -> Any:
    return _vector_by_matrix(b, a.T)


@_callee
def _matrix_by_matrix(a: Any, b: Any) -> Any:
    total = a[:, :1] * b[:1]
    for i in range(len(a)):
        total[i] = _vector_by_matrix(a[i], b)
    return total


_PRODUCTS = {
    (1, 1): _vector_by_vector,
    (1, 2): _vector_by_matrix,
    (2, 1): _matrix_by_vector,
    (2, 2): _matrix_by_matrix,
}


def _call(context: Any, function: Any, *kinds: Any) -> Any:
    """What an intrinsic returns in order to do just what `function` does."""
    callee = context.resolve_value_type(function)

    def lower(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        return target.get_function(callee, signature)(builder, args)

    signature = context.resolve_function_type(callee, kinds, {})
    return signature and (signature.replace(pysig=None), lower)


def _are_ints(*kinds: Any) -> bool:
    """numpy's uint64 wraps round in the interpreter too."""
    return all(isinstance(k, types.Integer | types.Boolean) and k != types.uint64 for k in kinds)


def _stand_in(for_ints: Any, *operations: Any) -> None:
    for operation in operations:
        stands_in_for(operation)(_either(for_ints, operation))


def _either(for_ints: Any, otherwise: Any) -> Any:
    def typed(context: Any, a: Any, b: Any) -> Any:
        if _are_ints(a, b):
            return _call(context, for_ints, _WORD, _WORD)
        if for_ints is _power and a in types.number_domain and b in types.number_domain:
            return _call(context, operator.pow, types.float64, types.float64)  # as Python rounds
        return _call(context, otherwise, a, b)

    return intrinsic(typed)


_stand_in(_add, operator.add, operator.iadd)
_stand_in(_subtract, operator.sub, operator.isub)
_stand_in(_multiply, operator.mul, operator.imul)
_stand_in(_power, operator.pow, operator.ipow)
_stand_in(_shift_left, operator.lshift, operator.ilshift)
_stand_in(_shift_right, operator.rshift, operator.irshift)


@stands_in_for(masked_shift)
@intrinsic  # type: ignore[untyped-decorator]
def _any_masked_shift(context: Any, mask: Any, bits: Any, places: Any) -> Any:
    if _are_ints(mask, bits, places):
        return _call(context, _masked_shift, _WORD, _WORD, _WORD)
    return _call(context, _callee(masked_shift), mask, bits, places)


@stands_in_for(within_a_word)
@intrinsic  # type: ignore[untyped-decorator]
def _any_within_a_word(context: Any, number: Any) -> Any:
    if isinstance(number, types.Float):
        return _call(context, _within_a_word, types.float64)
    return _call(context, operator.pos, _WORD if _are_ints(number) else number)


@stands_in_for(operator.matmul)
@intrinsic  # type: ignore[untyped-decorator]
def _product(context: Any, a: Any, b: Any) -> Any:
    function = _PRODUCTS.get((getattr(a, "ndim", 1), getattr(b, "ndim", 1)))
    return function and _call(context, function, a, b)


def stored_in(container: Any, value: Any) -> Any:
    """A value on its way into a container."""
    return value


@stands_in_for(stored_in)
@intrinsic  # type: ignore[untyped-decorator]
def _stored_in(context: Any, container: Any, value: Any) -> Any:
    """numba would drop a float's fraction to put it among ints, as only numpy should."""
    held = getattr(container, "value_type", getattr(container, "dtype", None))
    if isinstance(value, types.Float) and _are_ints(held) and not hasattr(container, "ndim"):
        raise TypingError("a float is stored among ints")

    def lower(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        return impl_ret_borrowed(target, builder, value, args[1])

    return value(container, value), lower
