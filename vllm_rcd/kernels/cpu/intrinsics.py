"""What Numba cannot say, as LLVM IR. Above all the innermost loop: a tile of a matrix product."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8
# 12 sums, 2 vectors of weights, an input and a product fill the 16 registers.
DOWN, ACROSS = 6, 2 * LANES
_INT, _FLOAT = ir.IntType(32), ir.FloatType()
_SHORTS = ir.VectorType(ir.IntType(16), 2 * LANES)
_INTS, _FLOATS = ir.VectorType(_INT, LANES), ir.VectorType(_FLOAT, LANES)


@intrinsic
def multiply_tile(
    _: Any, x: Any, x_scales: Any, strips: Any, scales: Any, bias: Any, out: Any, row: Any,
    strip: Any,
) -> Any:  # fmt: skip
    """Fill `out[row : row + DOWN]` in the columns of `strip`, from a `linear.Matrix`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        x, x_scales, strips, scales, bias, out, row, strip = _open(
            context, builder, signature, arguments
        )
        number, inputs = row.type, builder.extract_value(x.shape, 1)
        rows = [builder.add(row, number(down)) for down in range(DOWN)]
        kind = ir.FunctionType(_INTS, [_SHORTS, _SHORTS])
        multiply = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx2.pmadd.wd")
        sums = [[cgutils.alloca_once_value(builder, _INTS(None)) for _ in range(2)] for _ in rows]

        with cgutils.for_range(builder, builder.lshr(inputs, number(1))) as loop:
            places = [(strip, loop.index, number(LANES * half), number(0)) for half in range(2)]
            weights = [_load(builder, strips, place, _SHORTS) for place in places]
            for down, totals in zip(rows, sums, strict=True):
                pair = _load(builder, x, (down, builder.shl(loop.index, number(1))), _INT)
                pair = builder.bitcast(_spread(builder, pair), _SHORTS)
                for weight, total in zip(weights, totals, strict=True):
                    products = builder.call(multiply, [pair, weight])
                    builder.store(builder.add(builder.load(total), products), total)

        for down, totals in zip(rows, sums, strict=True):
            own = _spread(builder, _load(builder, x_scales, (down,), _FLOAT))
            for half, total in enumerate(totals):
                column = builder.add(builder.mul(strip, number(ACROSS)), number(LANES * half))
                scale = builder.fmul(own, _load(builder, scales, (column,), _FLOATS))
                result = builder.fmul(builder.sitofp(builder.load(total), _FLOATS), scale)
                result = builder.fadd(result, _load(builder, bias, (column,), _FLOATS))
                builder.store(result, _address(builder, out, (down, column), _FLOATS), align=4)

    return types.void(x, x_scales, strips, scales, bias, out, types.intp, types.intp), emit


@intrinsic
def sum_rows(
    _: Any, weights: Any, start: Any, count: Any, matrix: Any, corner: Any, out: Any, target: Any
) -> Any:
    """`count` weights from `start` on, times LANES columns of `matrix` from `corner` on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        weights, start, count, matrix, corner, out, target = _open(
            context, builder, signature, arguments
        )
        total, fused = cgutils.alloca_once_value(builder, _FLOATS(None)), ["contract"]
        with cgutils.for_range(builder, count) as loop:
            weight = _load(builder, weights, (start[0], builder.add(start[1], loop.index)), _FLOAT)
            line = _load(builder, matrix, (builder.add(corner[0], loop.index), corner[1]), _FLOATS)
            product = builder.fmul(_spread(builder, weight), line, flags=fused)
            builder.store(builder.fadd(builder.load(total), product, flags=fused), total)
        builder.store(builder.load(total), _address(builder, out, target, _FLOATS), align=4)

    place = types.UniTuple(types.intp, 2)
    return types.void(weights, place, types.intp, matrix, place, out, place), emit


@intrinsic
def prefetch(_: Any, array: Any, place: Any) -> Any:
    """Ask for the cache line of `array.flat[place]`. A place past the end does no harm."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, place = _open(context, builder, signature, arguments)
        address = builder.bitcast(builder.gep(array.data, [place]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(2), _INT(1)])  # to read, into L2, as data

    return types.void(array, types.intp), emit


@intrinsic
def widen(_: Any, bits: Any) -> Any:
    """The float16 that has these bits, as a float32."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fpext(builder.bitcast(arguments[0], ir.HalfType()), _FLOAT)

    return types.float32(types.int16), emit


def _open(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    opened = []
    for kind, value in zip(signature.args, arguments, strict=True):
        if isinstance(kind, types.Array):
            assert kind.layout == "C"
            value = context.make_array(kind)(context, builder, value)
        elif isinstance(kind, types.UniTuple):
            value = cgutils.unpack_tuple(builder, value)
        opened.append(value)
    return opened


def _address(builder: Any, array: Any, place: Any, kind: Any) -> Any:
    shape, offset = cgutils.unpack_tuple(builder, array.shape), place[0]
    if len(shape) == 4:  # strips, whose last sizes are better known than loaded
        shape[2:] = offset.type(ACROSS), offset.type(2)
    for size, index in zip(shape[1:], place[1:], strict=True):
        offset = builder.add(builder.mul(offset, size), index)
    return builder.bitcast(builder.gep(array.data, [offset], inbounds=True), kind.as_pointer())


def _load(builder: Any, array: Any, place: Any, kind: Any) -> Any:
    return builder.load(_address(builder, array, place, kind), align=2)


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(first, first, _INTS(None))
