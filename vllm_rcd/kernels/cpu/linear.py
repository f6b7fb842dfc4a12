"""A linear layer in 16-bit integers. Twin: `torch.nn.functional.linear`.

Inputs and weights are scaled, row by row, to a length just under the root of 2**31. By
Cauchy-Schwarz no sum can then overflow, and rounding costs about as much as float16 does.
"""

import ctypes
from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
import torch
import torch.nn.functional as F
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from torch import Tensor

# How the kernels are compiled and kept.
#
# Numba sees a change only in a function's own file: after editing a callee, delete `__pycache__`.

# Sums may be reordered, so that loops become vectors. Infinities keep their meaning.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "nnan"},
    "no_cfunc_wrapper": True,
}


def compiled(function: Callable[..., Any]) -> Any:
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # there is nowhere to keep it, as in a read-only container
        return numba.njit(**_OPTIONS)(function)


# What Numba cannot say, as LLVM IR. Above all the innermost loop: a tile of a matrix product.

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


# Work on torch's own threads.
#
# After the model's step they spin for a while, so other threads would have to fight them for the
# cores. They are also the ones that vLLM has counted and bound.

_Job = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64, ctypes.c_void_p)
# Part of torch's stable C interface, from 2.10 on.
parallel_for = getattr(ctypes.CDLL(torch._C.__file__), "torch_parallel_for", None)
if parallel_for:
    parallel_for.argtypes = [ctypes.c_int64] * 3 + [_Job, ctypes.c_void_p]


def in_parallel(work: Callable[[int], None], jobs: int) -> None:
    """`work(job)` for each job. It gains only where `work` lets go of the interpreter's lock."""
    errors: list[BaseException] = []

    def run(start: int, end: int, _: object) -> None:
        try:
            for job in range(start, end):
                work(job)
        except BaseException as error:  # C would drop it
            errors.append(error)

    if not parallel_for:
        run(0, jobs, None)
    elif parallel_for(0, jobs, 1, _Job(run), None):
        raise RuntimeError("torch could not run a job on its threads")
    if errors:
        raise errors[0]


_LENGTH, _LARGEST = 46_000, 32_767
_LINE = 32  # weights in a cache line


class Matrix(NamedTuple):
    strips: np.ndarray  # [outputs / ACROSS, inputs / 2, ACROSS, 2] int16, in the order of reading
    scales: np.ndarray  # [outputs]
    bias: np.ndarray  # [outputs]


def pack(weight: Tensor, bias: Tensor | None = None) -> Matrix:
    """`weight` [outputs, an even number of inputs]. The outputs are padded to whole strips."""
    spare = -len(weight) % ACROSS
    rounded, scales = round_rows(weight.float().contiguous().numpy(), len(weight) + spare)
    strips = torch.from_numpy(rounded).view(-1, ACROSS, weight.shape[1] // 2, 2).transpose(1, 2)
    bias = torch.zeros(len(weight)) if bias is None else bias.float()
    # Torch's memory starts on a cache line; NumPy's need not.
    strips = strips.clone(memory_format=torch.contiguous_format)
    return Matrix(strips.numpy(), scales, F.pad(bias, (0, spare)).numpy())


def outline(outputs: int, inputs: int) -> list[Tensor]:
    """As large as what `pack` gives, but with no memory."""
    outputs += -outputs % ACROSS
    strips = torch.empty(outputs, inputs, dtype=torch.int16, device="meta")
    return [strips, torch.empty(2, outputs, device="meta")]


@compiled
def round_rows(x: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """`x` as int16 and a scale for each row, with zeros after it up to `rows`."""
    rounded, scales = np.empty((rows, x.shape[1]), np.int16), np.zeros(rows, np.float32)
    bits = x.view(np.int32)
    for row in range(len(x)):
        squares, largest = np.float32(1e-30), np.int32(0)
        for at in range(x.shape[1]):
            squares += x[row, at] * x[row, at]
            largest = max(largest, np.int32(bits[row, at] & 0x7FFFFFFF))  # they order as floats do
        scales[row] = max(np.sqrt(squares) / _LENGTH, np.int32(largest).view(np.float32) / _LARGEST)
        factor = np.float32(1) / scales[row]
        for at in range(x.shape[1]):
            rounded[row, at] = np.int32(np.rint(x[row, at] * factor))
    for row in range(len(x), rows):
        for at in range(x.shape[1]):
            rounded[row, at] = 0
    return rounded, scales


@compiled
def linear(x: np.ndarray, matrix: Matrix) -> np.ndarray:
    """`x` [rows, inputs] float32 to [rows, padded outputs]."""
    strips, scales, bias = matrix
    tiles, size = (len(x) + DOWN - 1) // DOWN, x.shape[1] * ACROSS
    rounded, x_scales = round_rows(x, tiles * DOWN)
    out = np.empty((tiles * DOWN, len(scales)), np.float32)
    # The model's step has emptied the caches, so each tile fetches its share of the next strip.
    share = (size // _LINE + tiles - 1) // max(tiles, 1)
    for strip in range(len(strips)):
        for tile in range(tiles):
            for line in range(tile * share, (tile + 1) * share):
                prefetch(strips, (strip + 1) * size + line * _LINE)
            multiply_tile(rounded, x_scales, strips, scales, bias, out, tile * DOWN, strip)
    return out[: len(x)]
