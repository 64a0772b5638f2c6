"""A vector of numbers as a Numba type. LLVM maps it onto AVX-512, AVX2 or NEON registers.

Every operation works lane by lane, except `total`, which adds in one fixed order.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from swarmclust.engine.compiler import intrinsic

TILE_BYTES = 256  # 32 doubles or 64 floats: four AVX-512 registers
TAG_MASK = (1 << 13) - 1  # the last bits of a tagged number hold an index


class Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype} x {count})")

    @property
    def vector(self) -> ir.VectorType:
        return ir.VectorType(ir.DoubleType() if self.dtype == types.float64 else ir.FloatType(), self.count)


@register_model(Lanes)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


def _pick(builder: Any, vector: Any, lanes: Any) -> Any:
    lanes = list(lanes)
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(lanes))(lanes))


def _spread(builder: Any, value: Any, count: int) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, count)(None), value, ir.IntType(32)(0))
    return _pick(builder, vector, [0] * count)


def _first_lanes(builder: Any, wanted: Any, count: int) -> Any:
    places = ir.VectorType(ir.IntType(32), count)(list(range(count)))
    return builder.icmp_signed("<", places, _spread(builder, wanted, count))


@intrinsic
def load(_: Any, start: Any) -> Any:
    """One feature of a tile's rows."""
    lanes = Lanes(start.dtype, TILE_BYTES * 8 // start.dtype.bitwidth)
    return lanes(start), lambda _, builder, __, args: builder.load(
        builder.bitcast(args[0], lanes.vector.as_pointer()), align=4
    )


@intrinsic
def load_short(_: Any, start: Any, count: Any) -> Any:
    """Eight features of one row; if only `count` are left, the rest are zero and are not read."""
    lanes = Lanes(start.dtype, 8)

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        values = [args[0], ir.IntType(32)(4), _first_lanes(builder, args[1], 8), lanes.vector(None)]
        function = ir.FunctionType(lanes.vector, [value.type for value in values])
        name = f"llvm.masked.load.v8f{lanes.dtype.bitwidth}.p0"
        return builder.call(cgutils.get_or_insert_function(builder.module, function, name), values)

    return lanes(start, types.int32), emit


@intrinsic
def store(_: Any, start: Any, lanes: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, args: Any) -> None:
        builder.store(args[1], builder.bitcast(args[0], lanes.vector.as_pointer()), align=4)

    return types.none(start, lanes), emit


@intrinsic
def filled(_: Any, like: Any, value: Any) -> Any:
    """`value` in every lane of a vector shaped `like` another."""
    return like(like, like.dtype), lambda _, builder, __, args: _spread(builder, args[1], like.count)


def _binary(instruction: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def operation(_: Any, a: Any, b: Any) -> Any:
        return a(a, a), lambda _, builder, __, args: instruction(builder, *args)

    return operation


def _define(symbol: Any, operation: Any) -> None:
    @overload(symbol, jit_options={"forceinline": True})
    def on_lanes(a: Any, b: Any) -> Any:
        def apply(a: Any, b: Any) -> Any:
            return operation(a, b)

        return apply if isinstance(a, Lanes) else None


_define(operator.add, _binary(ir.IRBuilder.fadd))
_define(operator.sub, _binary(ir.IRBuilder.fsub))
least = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
greatest = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _llvm(builder: Any, name: str, lanes: Lanes, args: Any) -> Any:
    function = ir.FunctionType(lanes.vector, [lanes.vector] * len(args))
    full_name = f"llvm.{name}.v{lanes.count}f{lanes.dtype.bitwidth}"
    return builder.call(cgutils.get_or_insert_function(builder.module, function, full_name), args)


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    return a(a, a, a), lambda _, builder, __, args: _llvm(builder, "fmuladd", a, args)


@intrinsic
def root(_: Any, a: Any) -> Any:
    return a(a), lambda _, builder, __, args: _llvm(builder, "sqrt", a, args)


@intrinsic
def magnitude(_: Any, a: Any) -> Any:
    return a(a), lambda _, builder, __, args: _llvm(builder, "fabs", a, args)


@intrinsic
def leading(_: Any, a: Any, count: Any) -> Any:
    """The first `count` lanes, and zero in the rest."""
    return a(a, types.int32), lambda _, builder, __, args: builder.select(
        _first_lanes(builder, args[1], a.count), args[0], a.vector(None)
    )


@intrinsic
def total(_: Any, a: Any) -> Any:
    """The sum of the lanes, folded in halves."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        vector, half = args[0], a.count // 2
        while half:
            vector = builder.fadd(
                _pick(builder, vector, range(half)), _pick(builder, vector, range(half, 2 * half))
            )
            half //= 2
        return builder.extract_element(vector, ir.IntType(32)(0))

    return a.dtype(a), emit


@intrinsic
def tag(_: Any, a: Any, index: Any) -> Any:
    """Write `index` over each lane's last bits, so that a minimum also tells where it came from.

    A double changes by under 2e-12 of its value, and among equal numbers the lowest index wins.
    """
    integer = types.int64 if a.dtype == types.float64 else types.int32

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        bits = ir.VectorType(args[1].type, a.count)
        cleared = builder.and_(builder.bitcast(args[0], bits), bits([~TAG_MASK] * a.count))
        return builder.bitcast(builder.or_(cleared, _spread(builder, args[1], a.count)), a.vector)

    return a(a, integer), emit


@intrinsic
def untag(_: Any, tagged: Any) -> Any:
    """Split one tagged double into its value and its index."""
    pair = types.Tuple([types.float64, types.int64])

    def emit(context: Any, builder: Any, __: Any, args: Any) -> Any:
        bits = builder.bitcast(args[0], ir.IntType(64))
        value = builder.bitcast(builder.and_(bits, bits.type(~TAG_MASK)), ir.DoubleType())
        return context.make_tuple(builder, pair, [value, builder.and_(bits, bits.type(TAG_MASK))])

    return pair(types.float64), emit
