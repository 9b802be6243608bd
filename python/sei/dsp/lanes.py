"""A SIMD register of float32 as a numba value, for kernels that must keep their sums in registers.

It is LLVM's portable vector type, so it becomes AVX-512, AVX2 or NEON. Nothing here checks bounds.
"""

import operator
import sys
from importlib import import_module
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import njit, types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, overload, register_model

CPU_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in CPU_FEATURES else 8 if "+avx" in CPU_FEATURES else 4
INT16 = "+avx512vnni" in CPU_FEATURES  # whether one instruction multiplies and adds twice as many 16-bit integers
FAST = {"contract", "reassoc", "nsz", "arcp"}  # the liberties that let numba vectorise a sum
# For `multiply_add`, which names its instruction because LLVM's intrinsic for it changes between versions.
# A kernel from the cache needs this too, as soon as a new one is compiled around it.
binding.initialize_native_asmparser()
# numba probes for SciPy's BLAS, which no kernel here uses. Loading it would slow each start, and take 12 MiB.
if (_BLAS := "scipy.linalg.cython_blas") not in sys.modules:
    sys.modules[_BLAS] = None  # type: ignore[assignment]
    import_module("numba.np.arraymath")
    del sys.modules[_BLAS]
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, ir.FloatType().as_pointer()), [arguments[1]])


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """LANES values of a contiguous float32 array, or pairs of an int16 one, from a flat index of those."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(builder.bitcast(_address(context, builder, *call), _VECTOR.as_pointer()), align=4)

    return _lanes(array, types.intp), generate


@intrinsic
def spread(_: Any, array: Any, index: Any) -> Any:
    """One value of the array in every lane."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        return _in_every_lane(builder, builder.load(_address(context, builder, *call)))

    return _lanes(array, types.intp), generate


@intrinsic
def repeat(_: Any, value: Any) -> Any:
    return _lanes(types.float32), lambda _, builder, __, given: _in_every_lane(builder, given[0])


def _in_every_lane(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target = builder.bitcast(_address(context, builder, signature, arguments), _VECTOR.as_pointer())
        builder.store(arguments[2], target, align=4)

    return types.void(array, types.intp, _lanes), generate


@intrinsic
def zero(_: Any) -> Any:
    return _lanes(), lambda *_: _VECTOR(None)


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(arguments))
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32"), arguments)


@intrinsic
def root(_: Any, value: Any) -> Any:
    return _lanes(_lanes), lambda _, builder, __, given: _call(builder, "sqrt", *given)


@intrinsic
def larger_size(_: Any, size: Any, value: Any) -> Any:
    """max(size, |value|)."""

    def generate(_: Any, builder: Any, __: Any, given: Any) -> Any:
        other = _call(builder, "fabs", given[1])
        return builder.select(builder.fcmp_ordered(">", other, given[0]), other, given[0])

    return _lanes(_lanes, _lanes), generate


@intrinsic
def multiply_add(_: Any, like: Any, total: Any, left: Any, right: Any) -> Any:
    """total + left * right. If `like` is an int16 array, the factors are pairs, and the total is of int32."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        if like.dtype == types.int16:
            kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
            return builder.asm(kind, "vpdpwssd $3, $2, $0", "=v,0,v,v", arguments[1:], False)
        return builder.fadd(arguments[1], builder.fmul(*arguments[2:], flags=["contract"]), flags=["contract"])

    return _lanes(like, _lanes, _lanes, _lanes), generate


@intrinsic
def to_float(_: Any, value: Any) -> Any:
    """From lanes of int32."""
    integers = ir.VectorType(ir.IntType(32), LANES)
    return _lanes(_lanes), lambda _, builder, __, given: builder.sitofp(builder.bitcast(given[0], integers), _VECTOR)


def _define(symbol: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        # `contract` lets a product and a sum fuse into one instruction.
        return _lanes(_lanes, _lanes), lambda _, builder, __, pair: getattr(builder, instruction)(
            *pair, flags=["contract"]
        )

    @overload(symbol)
    def _(left, right):  # type: ignore[no-untyped-def]
        return (lambda left, right: apply(left, right)) if left == right == _lanes else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@njit(cache=True)
def aligned_zeros(size: int) -> np.ndarray:
    """float32 zeros that start on a cache line."""
    room = np.zeros(size + 16, np.float32)
    skip = (64 - np.int64(room.ctypes.data) % 64) % 64 // 4
    return room[skip : skip + size]
