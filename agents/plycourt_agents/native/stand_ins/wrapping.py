"""A product that may overflow. numba assumes that its own never do, and so drops the mask."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from plycourt_agents.mixing import WORD, wrapping_product
from plycourt_agents.native.stand_ins import stands_in_for


def _multiply(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    product = builder.mul(*args)
    return builder.and_(product, product.type(WORD))


stands_in_for(wrapping_product)(
    intrinsic(lambda context, a, b: (types.int64(types.int64, types.int64), _multiply))
)
