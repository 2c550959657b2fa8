"""Numba intrinsics for SIMD vectors: fixed-width sequences of float32 that stay in registers.

A SIMD vector consists of one or more registers of `LANES` floats. A SIMD array, which
`view_as_simd` returns, has one SIMD vector as each element. The width is part of the array's
dtype, so Numba compiles and caches a kernel for each width, with every operation on it unrolled.

SIMD vectors support +, -, *, /, `min` and `max`, lane by lane. A scalar operand is broadcast.

The intrinsics can be called only from kernels, which omit the `typing_context` argument. An
`index` is an integer, or a tuple with one integer for each axis, and is not bounds-checked.
"""

import itertools
import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import llvmlite.binding
import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from hanvec.numeric.jit import inlined

CACHE_LINE_BYTES = 64
# Unsigned constants for index arithmetic: a signed literal would make Numba promote the result.
UINT64_ZERO = np.uint64(0)
UINT64_ONE = np.uint64(1)

_CPU_FEATURES = config.CPU_FEATURES
if _CPU_FEATURES is None:
    _CPU_FEATURES = llvmlite.binding.get_host_cpu_features().flatten()
LANES = 16 if "+avx512f" in _CPU_FEATURES else 8
"""The number of floats in one register. On NEON, LLVM uses two hardware registers for each."""
REGISTER_COUNT = 32 if LANES == 16 else 16
"""The number of registers of `LANES` floats. NEON's 32 hardware registers count as 16."""

_FLOAT_BYTES = 4
_REGISTER_BYTES = _FLOAT_BYTES * LANES

_INT32 = ir.IntType(32)
_REGISTER_TYPE = ir.VectorType(ir.FloatType(), LANES)


def view_as_simd(floats: NDArray[np.float32], width: int = LANES) -> NDArray[np.void]:
    """Return a view of `floats`, of shape (..., n), as a SIMD array of shape (..., n / `width`).

    `width` must be a multiple of `LANES`.
    """
    return floats.view(np.dtype([("floats", np.float32, (width,))]))


def allocate_aligned_zeros(*shape: int) -> NDArray[np.float32]:
    """Return a zero-filled array of `shape` that starts at a cache line boundary."""
    size = int(np.prod(shape))
    buffer = np.zeros(size + CACHE_LINE_BYTES // _FLOAT_BYTES, np.float32)
    start = -buffer.ctypes.data % CACHE_LINE_BYTES // _FLOAT_BYTES
    return buffer[start : start + size].reshape(shape)


@inlined
def get_unsigned_length(array: Any) -> Any:
    """Return `len(array)` as a uint64. Numba omits its negative-index check for unsigned types."""
    return np.uint64(len(array))


class SimdVectorType(types.Type):
    """The Numba type of a SIMD vector of `register_count` * `LANES` floats."""

    def __init__(self, register_count: int) -> None:
        self.register_count = register_count
        super().__init__(f"SimdVector({register_count})")


@register_model(SimdVectorType)
class _SimdVectorModel(models.PrimitiveModel):
    def __init__(self, model_manager: Any, vector_type: SimdVectorType) -> None:
        # An array of registers, because LLVM scalarises a single wide vector unless its width is a
        # power of two.
        llvm_type = ir.ArrayType(_REGISTER_TYPE, vector_type.register_count)
        super().__init__(model_manager, vector_type, llvm_type)


def _get_element_type(array_type: Any) -> SimdVectorType:
    return SimdVectorType(array_type.dtype.size // _REGISTER_BYTES)


def _emit_pointers(
    context: Any, builder: Any, signature: Any, args: Any, register_count: int
) -> list[Any]:
    """Return pointers to `register_count` consecutive registers, starting at args[0][args[1]]."""
    array_type, index_type = signature.args[:2]
    typed_indices = [(args[1], index_type)]
    if isinstance(index_type, types.BaseTuple):
        typed_indices = list(zip(cgutils.unpack_tuple(builder, args[1]), index_type, strict=True))
    array = context.make_array(array_type)(context, builder, args[0])
    indices = [
        context.cast(builder, value, value_type, types.intp) for value, value_type in typed_indices
    ]
    item_pointer = cgutils.get_item_pointer(context, builder, array_type, array, indices)
    base_pointer = builder.bitcast(item_pointer, _REGISTER_TYPE.as_pointer())
    return [builder.gep(base_pointer, [_INT32(offset)]) for offset in range(register_count)]


def _shuffle_lanes(builder: Any, first: Any, second: Any, lane_indices: Iterable[int]) -> Any:
    """Return the `LANES` lanes at `lane_indices` in the concatenation of `first` and `second`."""
    return builder.shuffle_vector(first, second, ir.VectorType(_INT32, LANES)(list(lane_indices)))


def _unpack_registers(
    context: Any, builder: Any, value: Any, value_type: Any, vector_type: SimdVectorType
) -> list[Any]:
    """Return the registers of `value`, after broadcasting it to `vector_type` if it is a scalar."""
    if value_type == vector_type:
        return list(cgutils.unpack_tuple(builder, value))
    scalar = context.cast(builder, value, value_type, types.float32)
    register = builder.insert_element(_REGISTER_TYPE(None), scalar, _INT32(0))
    return [_shuffle_lanes(builder, register, register, [0] * LANES)] * vector_type.register_count


def _emit_multiply_add(builder: Any, left: Any, right: Any, addend: Any) -> Any:
    """Return `left * right + addend`, which LLVM may fuse into one instruction."""
    return builder.fadd(builder.fmul(left, right, flags=["contract"]), addend, flags=["contract"])


@intrinsic
def load_vector(typing_context: Any, array: Any, index: Any) -> Any:
    """Return the SIMD vector at `index` in the SIMD array `array`."""
    vector_type = _get_element_type(array)

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointers = _emit_pointers(context, builder, signature, args, vector_type.register_count)
        registers = [builder.load(pointer, align=_FLOAT_BYTES) for pointer in pointers]
        return cgutils.pack_array(builder, registers)

    return vector_type(array, index), generate_code


@intrinsic
def store_vector(typing_context: Any, array: Any, index: Any, value: Any) -> Any:
    """Write `value`, a SIMD vector or a scalar, at `index` in the SIMD array `array`."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        registers = _unpack_registers(context, builder, args[2], value, _get_element_type(array))
        pointers = _emit_pointers(context, builder, signature, args, len(registers))
        for register, pointer in zip(registers, pointers, strict=True):
            builder.store(register, pointer, align=_FLOAT_BYTES)

    return types.void(array, index, value), generate_code


@intrinsic
def add_scaled_vector(typing_context: Any, array: Any, index: Any, factor: Any, vector: Any) -> Any:
    """Add the scalar `factor` times `vector` to the element at `index` in the SIMD array `array`.

    Each register is stored before the next is loaded, so only one temporary register is needed.
    """

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        factors = _unpack_registers(context, builder, args[2], factor, vector)
        registers = cgutils.unpack_tuple(builder, args[3])
        pointers = _emit_pointers(context, builder, signature, args, len(registers))
        for pointer, left, right in zip(pointers, factors, registers, strict=True):
            total = _emit_multiply_add(
                builder, left, right, builder.load(pointer, align=_FLOAT_BYTES)
            )
            builder.store(total, pointer, align=_FLOAT_BYTES)

    return types.void(array, index, factor, vector), generate_code


@intrinsic
def make_zero_vector(typing_context: Any, array: Any) -> Any:
    """Return a SIMD vector of zeros, as wide as the elements of the SIMD array `array`."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.get_value_type(signature.return_type)(None)

    return _get_element_type(array)(array), generate_code


def _emit_prefetches(
    context: Any, builder: Any, signature: Any, args: Any, register_count: int
) -> None:
    """Prefetch the cache lines of `register_count` registers, starting at args[0][args[1]]."""
    parameter_types = [_REGISTER_TYPE.as_pointer(), _INT32, _INT32, _INT32]
    function_type = ir.FunctionType(ir.VoidType(), parameter_types)
    function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
    pointers = _emit_pointers(context, builder, signature, args, register_count)
    for pointer in pointers[:: CACHE_LINE_BYTES // _REGISTER_BYTES]:
        # The constants select write access, the highest locality, and the data cache.
        builder.call(function, [pointer, _INT32(1), _INT32(3), _INT32(1)])


@intrinsic
def prefetch_line(typing_context: Any, array: Any, index: Any) -> Any:
    """Prefetch only the first cache line of `array[index]`, for writing."""
    return types.void(array, index), partial(_emit_prefetches, register_count=1)


@intrinsic
def prefetch_element(typing_context: Any, array: Any, index: Any) -> Any:
    """Prefetch `array[index]` into the CPU cache for writing. `array` may have any dtype."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        element_bytes = context.get_abi_sizeof(context.get_data_type(array.dtype))
        register_count = max(1, element_bytes // _REGISTER_BYTES)
        _emit_prefetches(context, builder, signature, args, register_count)

    return types.void(array, index), generate_code


@intrinsic
def add_pair_products(
    typing_context: Any, accumulator: Any, array: Any, index: Any, factor_pair: Any
) -> Any:
    """Return `accumulator` with the dot product of two int8s and two int16s added to each lane.

    LLVM emits one multiply-add instruction per register, which computes twice as many products as
    the float32 instruction.

    Args:
        accumulator: A SIMD vector whose lanes are interpreted as int32.
        array: An int8 array. Lane i uses the values at offsets 2i and 2i + 1 from `array[index]`.
        index: The index of the first value.
        factor_pair: An int32 that packs the two int16 factors, which all lanes share.
    """

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        codes_type = ir.VectorType(ir.IntType(8), 2 * LANES)
        factors_type = ir.VectorType(ir.IntType(16), 2 * LANES)
        products_type = ir.VectorType(_INT32, 2 * LANES)
        sums_type = ir.VectorType(_INT32, LANES)

        (base_pointer,) = _emit_pointers(context, builder, types.void(array, index), args[1:], 1)
        codes_pointer = builder.bitcast(base_pointer, codes_type.as_pointer())
        pairs = builder.insert_element(sums_type(None), args[3], _INT32(0))
        factors = builder.bitcast(_shuffle_lanes(builder, pairs, pairs, [0] * LANES), factors_type)
        result_registers = []
        for offset, register in enumerate(cgutils.unpack_tuple(builder, args[0])):
            codes = builder.load(builder.gep(codes_pointer, [_INT32(offset)]), align=1)
            products = builder.mul(
                builder.sext(codes, products_type), builder.sext(factors, products_type)
            )
            previous_sums = builder.bitcast(register, sums_type)
            even_products = _shuffle_lanes(builder, products, products, range(0, 2 * LANES, 2))
            odd_products = _shuffle_lanes(builder, products, products, range(1, 2 * LANES, 2))
            sums = builder.add(previous_sums, builder.add(even_products, odd_products))
            result_registers.append(builder.bitcast(sums, _REGISTER_TYPE))
        return cgutils.pack_array(builder, result_registers)

    return accumulator(accumulator, array, index, types.int32), generate_code


@intrinsic
def accumulate_pair(typing_context: Any, sums: Any, factors: Any, array: Any, index: Any) -> Any:
    """Return `sums[i] + factors[i] * array[index]` for a pair of SIMD vectors and of float32s.

    Each register of the SIMD array `array` feeds both sums before the next is loaded, so only one
    temporary register is needed. LLVM does not find this order from the arithmetic operators.
    """
    vector_type = _get_element_type(array)

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        totals = [
            list(cgutils.unpack_tuple(builder, vector))
            for vector in cgutils.unpack_tuple(builder, args[0])
        ]
        broadcasts = [
            _unpack_registers(context, builder, factor, factors.dtype, vector_type)[0]
            for factor in cgutils.unpack_tuple(builder, args[1])
        ]
        pointers = _emit_pointers(
            context, builder, types.void(array, index), args[2:], vector_type.register_count
        )
        for offset, pointer in enumerate(pointers):
            register = builder.load(pointer, align=_FLOAT_BYTES)
            for total, factor in zip(totals, broadcasts, strict=True):
                total[offset] = _emit_multiply_add(builder, factor, register, total[offset])
        vectors = [cgutils.pack_array(builder, total) for total in totals]
        return context.make_tuple(builder, sums, vectors)

    return sums(sums, factors, array, index), generate_code


@intrinsic
def store_dot_products(
    typing_context: Any,
    destination: Any,
    index: Any,
    left: Any,
    left_rows: Any,
    right: Any,
    right_rows: Any,
) -> Any:
    """Write the dot product of each of `left_rows` with each of `right_rows`, as partial sums.

    Each row is loaded once. The products need one register each, `left_rows` one each, and
    `right_rows` one in total.

    Args:
        destination: A SIMD array of width `LANES`. The lanes of `destination[index + j *
            len(left_rows) + i]` sum to the product of `left_rows[i]` and `right_rows[j]`.
        index: The index of the first product.
        left: A two-dimensional SIMD array.
        left_rows: A tuple of row indices in `left`.
        right: A SIMD array with the dtype and the row length of `left`.
        right_rows: A tuple of row indices in `right`.
    """
    register_count = _get_element_type(left).register_count

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def emit_row_pointers(first_arg: int, tile: Any) -> list[list[Any]]:
            array_type, rows_type = signature.args[first_arg : first_arg + 2]
            index_type = types.Tuple([rows_type.dtype, types.intp])
            return [
                _emit_pointers(
                    context,
                    builder,
                    types.void(array_type, index_type),
                    (args[first_arg], context.make_tuple(builder, index_type, (row, tile))),
                    register_count,
                )
                for row in cgutils.unpack_tuple(builder, args[first_arg + 1])
            ]

        accumulators = [
            cgutils.alloca_once_value(builder, _REGISTER_TYPE(None))
            for _ in range(len(left_rows) * len(right_rows))
        ]
        left_shape = context.make_array(left)(context, builder, args[2]).shape
        with cgutils.for_range(builder, builder.extract_value(left_shape, 1)) as loop:
            left_pointers = emit_row_pointers(2, loop.index)
            right_pointers = emit_row_pointers(4, loop.index)
            for offset in range(register_count):
                left_registers, right_registers = (
                    [builder.load(row[offset], align=_FLOAT_BYTES) for row in pointers]
                    for pointers in (left_pointers, right_pointers)
                )
                factor_pairs = itertools.product(right_registers, left_registers)
                for accumulator, factors in zip(accumulators, factor_pairs, strict=True):
                    total = _emit_multiply_add(builder, *factors, builder.load(accumulator))
                    builder.store(total, accumulator)
        pointers = _emit_pointers(context, builder, signature, args, len(accumulators))
        for accumulator, pointer in zip(accumulators, pointers, strict=True):
            builder.store(builder.load(accumulator), pointer, align=_FLOAT_BYTES)

    return types.void(destination, index, left, left_rows, right, right_rows), generate_code


def _emit_lane_sums(builder: Any, registers: list[Any]) -> Any:
    """Return the register whose lane i is the sum of `registers[i]`, for `LANES` registers."""
    while distance := len(registers) // 2:
        # Each step adds the lanes that are `distance` apart. A lane whose index has that bit set
        # takes its sum from the right register, so one of the two shuffles is a blend.
        own_lanes = [lane + LANES * bool(lane & distance) for lane in range(LANES)]
        paired_lanes = [lane ^ distance for lane in own_lanes]
        registers = [
            builder.fadd(
                _shuffle_lanes(builder, left, right, own_lanes),
                _shuffle_lanes(builder, left, right, paired_lanes),
            )
            for left, right in zip(registers[:distance], registers[distance:], strict=True)
        ]
    return registers[0]


@intrinsic
def sum_lanes(typing_context: Any, array: Any, index: Any, template: Any) -> Any:
    """Return a SIMD vector as wide as `template`, whose lane i is the sum of `array[index + i]`.

    `array` is a SIMD array of width `LANES`, with an element for each lane of the result.
    """

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointers = _emit_pointers(
            context, builder, signature, args, template.register_count * LANES
        )
        sums = [
            _emit_lane_sums(
                builder, [builder.load(pointer, align=_FLOAT_BYTES) for pointer in batch]
            )
            for batch in itertools.batched(pointers, LANES, strict=True)
        ]
        return cgutils.pack_array(builder, sums)

    return template(array, index, template), generate_code


def _register_binary_function(
    function: Callable[..., Any], emit_operation: Callable[[Any, Any, Any], Any]
) -> None:
    """Overload `function` for two SIMD vectors, or for one SIMD vector and a scalar.

    `emit_operation(builder, left, right)` emits the instructions for one pair of registers.
    """

    def infer_result_type(left: Any, right: Any) -> SimdVectorType | None:
        for operand_type in (left, right):
            if isinstance(operand_type, SimdVectorType):
                return operand_type
        return None

    type_callable(function)(lambda typing_context: infer_result_type)

    @lower_builtin(function, SimdVectorType, SimdVectorType)
    @lower_builtin(function, SimdVectorType, types.Number)
    @lower_builtin(function, types.Number, SimdVectorType)
    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left_registers, right_registers = (
            _unpack_registers(context, builder, value, value_type, signature.return_type)
            for value, value_type in zip(args, signature.args, strict=True)
        )
        result_registers = [
            emit_operation(builder, left, right)
            for left, right in zip(left_registers, right_registers, strict=True)
        ]
        return cgutils.pack_array(builder, result_registers)


# The minimum and maximum propagate a NaN in `left`, so that divergence is visible in the loss.
def _emit_minimum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", right, left), right, left)


def _emit_maximum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", right, left), right, left)


_ARITHMETIC_INSTRUCTIONS = {
    operator.add: ir.IRBuilder.fadd,
    operator.iadd: ir.IRBuilder.fadd,
    operator.sub: ir.IRBuilder.fsub,
    operator.isub: ir.IRBuilder.fsub,
    operator.mul: ir.IRBuilder.fmul,
    operator.imul: ir.IRBuilder.fmul,
    operator.truediv: ir.IRBuilder.fdiv,
}
for _operator, _instruction in _ARITHMETIC_INSTRUCTIONS.items():
    _register_binary_function(_operator, partial(_instruction, flags=["contract"]))
_register_binary_function(min, _emit_minimum)
_register_binary_function(max, _emit_maximum)
