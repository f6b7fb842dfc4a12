"""What the Numba kernels share: compiler options, threads, and vector code written as LLVM IR.

Numba's cache notices a change only in a function's own file. After editing a function that a kernel
in another file calls, delete `__pycache__`.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import numba
import torch
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8  # 32-bit numbers in an AVX2 register
# With AVX2, a tile fills the 16 registers: 12 sums, 2 vectors of weights, an input and a product.
# With AVX-512, each of its rows is one vector. Both give the same result.
_IS_WIDE = binding.get_host_cpu_features().get("avx512bw", False)
TILE_ROWS, TILE_COLUMNS = 12 if _IS_WIDE else 6, 2 * LANES
_TILE_LANES = TILE_COLUMNS if _IS_WIDE else LANES
_MULTIPLY = "llvm.x86.avx512.pmaddw.d.512" if _IS_WIDE else "llvm.x86.avx2.pmadd.wd"

# Sums may be reordered, so that loops can be vectorised. Infinities keep their meaning.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "nnan"},
    "no_cfunc_wrapper": True,
}
_INT, _FLOAT = ir.IntType(32), ir.FloatType()
_FLOATS = ir.VectorType(_FLOAT, LANES)

_Job = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64, ctypes.c_void_p)
# Part of torch's stable C interface since 2.10. With an older torch, jobs run on one thread.
_parallel_for = getattr(ctypes.CDLL(torch._C.__file__), "torch_parallel_for", None)
if _parallel_for:
    _parallel_for.argtypes = [ctypes.c_int64] * 3 + [_Job, ctypes.c_void_p]


def compiled(function: Callable[..., Any]) -> Any:
    """Make `function` a Numba kernel that is compiled at its first call and cached on disk."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # no cache folder is writable, as in a read-only container
        return numba.njit(**_OPTIONS)(function)


def in_parallel(work: Callable[[int], None], jobs: int) -> None:
    """Call `work(job)` for each job on torch's threads. `work` should release the GIL.

    After the model's step, torch's threads spin for a while, so other threads would compete with
    them for the cores. They are also the threads that vLLM has counted and bound to cores.
    """
    errors: list[BaseException] = []

    def run(start: int, end: int, _: object) -> None:
        try:
            for job in range(start, end):
                work(job)
        except BaseException as error:  # the C caller would discard it
            errors.append(error)

    if not _parallel_for:
        run(0, jobs, None)
    elif _parallel_for(0, jobs, 1, _Job(run), None):
        raise RuntimeError("torch could not run a job on its threads")
    if errors:
        raise errors[0]


# Operations that Numba cannot express


@intrinsic
def multiply_tile(
    _: Any, x: Any, x_scales: Any, strips: Any, scales: Any, bias: Any, out: Any, row: Any,
    strip: Any,
) -> Any:  # fmt: skip
    """Compute one tile of a matrix product: TILE_ROWS rows from `row`, in the columns of `strip`.

    `strips`, `scales` and `bias` are the fields of a `linear.Matrix`.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        x, x_scales, strips, scales, bias, out, row, strip = _unwrap(
            context, builder, signature, arguments
        )
        number, inputs = row.type, builder.extract_value(x.shape, 1)
        rows = [builder.add(row, number(at)) for at in range(TILE_ROWS)]
        ints, floats = (ir.VectorType(each, _TILE_LANES) for each in (_INT, _FLOAT))
        shorts, starts = (
            ir.VectorType(ir.IntType(16), 2 * _TILE_LANES),
            range(0, TILE_COLUMNS, _TILE_LANES),
        )
        kind = ir.FunctionType(ints, [shorts, shorts])
        multiply = cgutils.get_or_insert_function(builder.module, kind, _MULTIPLY)
        sums = [[cgutils.alloca_once_value(builder, ints(None)) for _ in starts] for _ in rows]

        with cgutils.for_range(builder, builder.lshr(inputs, number(1))) as loop:
            places = [(strip, loop.index, number(start), number(0)) for start in starts]
            weights = [_load(builder, strips, place, shorts) for place in places]
            for at, totals in zip(rows, sums, strict=True):
                pair = _load(builder, x, (at, builder.shl(loop.index, number(1))), _INT)
                pair = builder.bitcast(_broadcast(builder, pair, _TILE_LANES), shorts)
                for weight, total in zip(weights, totals, strict=True):
                    products = builder.call(multiply, [pair, weight])
                    builder.store(builder.add(builder.load(total), products), total)

        for at, totals in zip(rows, sums, strict=True):
            own = _broadcast(builder, _load(builder, x_scales, (at,), _FLOAT), _TILE_LANES)
            for start, total in zip(starts, totals, strict=True):
                column = builder.add(builder.mul(strip, number(TILE_COLUMNS)), number(start))
                scale = builder.fmul(own, _load(builder, scales, (column,), floats))
                result = builder.fmul(builder.sitofp(builder.load(total), floats), scale)
                result = builder.fadd(result, _load(builder, bias, (column,), floats))
                builder.store(result, _address(builder, out, (at, column), floats), align=4)

    return types.void(x, x_scales, strips, scales, bias, out, types.intp, types.intp), emit


@intrinsic
def sum_rows(
    _: Any, weights: Any, start: Any, count: Any, matrix: Any, corner: Any, out: Any, target: Any
) -> Any:
    """Write a weighted sum of `count` rows of `matrix`, LANES wide, to `out` at `target`.

    The weights begin at the index `start`, and the rows at the index `corner`.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        weights, start, count, matrix, corner, out, target = _unwrap(
            context, builder, signature, arguments
        )
        total, fused = cgutils.alloca_once_value(builder, _FLOATS(None)), ["contract"]
        with cgutils.for_range(builder, count) as loop:
            weight = _load(builder, weights, (start[0], builder.add(start[1], loop.index)), _FLOAT)
            line = _load(builder, matrix, (builder.add(corner[0], loop.index), corner[1]), _FLOATS)
            product = builder.fmul(_broadcast(builder, weight), line, flags=fused)
            builder.store(builder.fadd(builder.load(total), product, flags=fused), total)
        builder.store(builder.load(total), _address(builder, out, target, _FLOATS), align=4)

    place = types.UniTuple(types.intp, 2)
    return types.void(weights, place, types.intp, matrix, place, out, place), emit


@intrinsic
def prefetch(_: Any, array: Any, place: Any) -> Any:
    """Prefetch the cache line of `array.flat[place]`. An index past the end is harmless."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, place = _unwrap(context, builder, signature, arguments)
        address = builder.bitcast(builder.gep(array.data, [place]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(2), _INT(1)])  # to read, into L2, as data

    return types.void(array, types.intp), emit


@intrinsic
def widen(_: Any, bits: Any) -> Any:
    """Return the float16 that has these bits, as a float32."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fpext(builder.bitcast(arguments[0], ir.HalfType()), _FLOAT)

    return types.float32(types.int16), emit


def _unwrap(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """Return an intrinsic's arguments, with arrays as structures and tuples as lists."""
    unwrapped = []
    for kind, value in zip(signature.args, arguments, strict=True):
        if isinstance(kind, types.Array):
            assert kind.layout == "C"
            value = context.make_array(kind)(context, builder, value)
        elif isinstance(kind, types.UniTuple):
            value = cgutils.unpack_tuple(builder, value)
        unwrapped.append(value)
    return unwrapped


def _address(builder: Any, array: Any, place: Any, kind: Any) -> Any:
    shape, offset = cgutils.unpack_tuple(builder, array.shape), place[0]
    if len(shape) == 4:  # strips: constants for the last two sizes are faster than loading them
        shape[2:] = offset.type(TILE_COLUMNS), offset.type(2)
    for size, index in zip(shape[1:], place[1:], strict=True):
        offset = builder.add(builder.mul(offset, size), index)
    return builder.bitcast(builder.gep(array.data, [offset], inbounds=True), kind.as_pointer())


def _load(builder: Any, array: Any, place: Any, kind: Any) -> Any:
    return builder.load(_address(builder, array, place, kind), align=2)


def _broadcast(builder: Any, value: Any, lanes: int = LANES) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, lanes)(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, lanes)(None))
