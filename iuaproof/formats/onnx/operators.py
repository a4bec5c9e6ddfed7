"""What each supported ONNX operator means, over the real numbers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.lib.stride_tricks import sliding_window_view
from onnx import TensorProto, helper

from ...kernel.errors import Invalid
from ...kernel.formula import parse
from ...kernel.interval import Array
from ...kernel.numbers import exact
from .tensors import Assembler, Shape, Sums, Tensor, Terms, element_type, of_values, positions


@dataclass(frozen=True)
class Call:
    """One node, with its arguments evaluated. An optional input that is left out is None."""

    net: Assembler
    op: str
    args: Sequence[Tensor | None]
    attributes: dict[str, Any]
    outputs: int

    def given(self, i: int) -> bool:
        return i < len(self.args) and self.args[i] is not None

    def tensor(self, i: int) -> Tensor:
        tensor = self.args[i]
        if tensor is None:
            raise Invalid(f"its input {i} is missing")
        return tensor

    def tensors(self) -> list[Tensor]:
        return [self.tensor(i) for i in range(len(self.args))]

    def constant(self, i: int) -> Array:
        tensor = self.tensor(i)
        if isinstance(tensor, Sums):
            raise Invalid(f"it is supported only where its input {i} is a stored constant")
        return tensor

    def setting(self, name: str, i: int, default: Any = None) -> Any:
        """What early opsets give as an attribute, and later ones as input i."""
        return self.constant(i).tolist() if self.given(i) else self.attributes.get(name, default)

    def integers(self, name: str, i: int, default: Any = None) -> Any:
        """A setting that is a list. Runtimes disagree on what a scalar in its place means."""
        if self.given(i) and self.constant(i).ndim != 1:
            raise Invalid(f"its {name} must be a list, not a tensor of {self.constant(i).ndim} dimensions")
        return self.setting(name, i, default)

    def fitting(self, i: int, shape: Shape) -> Tensor:
        """An input that may be broadcast to this shape, but may not enlarge it."""
        if np.broadcast_shapes(self.tensor(i).shape, shape) != shape:
            raise Invalid(f"its input {i} of shape {list(self.tensor(i).shape)} does not fit the shape {list(shape)}")
        return self.tensor(i)

    def real(self, name: str, default: float) -> float:
        return float(self.attributes.get(name, np.float32(default)))

    def constant_second(self) -> tuple[Tensor, Array]:
        """The two operands, with a constant last."""
        a, b = self.tensor(0), self.tensor(1)
        if isinstance(a, Sums) and isinstance(b, Sums):
            raise Invalid("it is supported only where one operand is a stored constant")
        return (b, self.constant(0)) if isinstance(b, Sums) else (a, b)


Operator: TypeAlias = Callable[[Call], Tensor | list[Tensor]]


def _whole(numbers: Array, dtype: Any) -> Array:
    """Integers in a type that holds them. What a runtime does with any other number is not defined."""
    limits = np.iinfo(dtype)
    if numbers.size and not limits.min <= int(numbers.min()) <= int(numbers.max()) <= limits.max:
        raise Invalid(f"it overflows {limits.dtype}")
    return numbers.astype(dtype)


def _integer_arithmetic(call: Call) -> Tensor:
    """Add, Sub or Mul, as in a computed shape."""
    a, b = call.constant(0), call.constant(1)
    call.net.spend(16, *np.broadcast_shapes(a.shape, b.shape))  # Python's integers never wrap, but are slow
    operation = {"Add": np.add, "Sub": np.subtract, "Mul": np.multiply}[call.op]
    return _whole(np.asarray(operation(a.astype(object), b.astype(object)), object), a.dtype)


def _arithmetic(call: Call) -> Tensor:
    net, operands = call.net, call.tensors()
    if call.op == "Div":
        return net.divide(operands[0], call.constant(1))
    if call.op == "Mul":
        tensor, factor = call.constant_second()
        return net.weighted([(factor, tensor)])
    signs = {"Sub": [1.0, -1.0], "Neg": [-1.0]}.get(call.op, [1.0] * len(operands))
    return net.weighted(list(zip(signs, operands, strict=True)))


def _moved(net: Assembler, tensor: Tensor, move: Callable[[Array], Array]) -> Tensor:
    """An operator that only rearranges entries."""
    moved = np.asarray(move(net.values(tensor) if isinstance(tensor, Sums) else tensor))
    net.spend(moved.size)
    return of_values(moved) if isinstance(tensor, Sums) else moved


def _product(net: Assembler, a: Tensor, b: Tensor, transposed: tuple[bool, bool] = (False, False)) -> Tensor:
    """numpy.matmul, from the constant operand's non-zero entries alone."""
    if isinstance(a, Sums) and isinstance(b, Sums):
        raise Invalid("it is supported only where one operand is a stored constant")
    left = a.shape[::-1] if transposed[0] else a.shape
    right = b.shape[::-1] if transposed[1] else b.shape
    if not (left and right and left[-1] == right[-min(2, len(right))]):
        raise Invalid(f"the shapes {list(left)} and {list(right)} cannot be multiplied")
    batch = np.broadcast_shapes(left[:-2], right[:-2])
    shape = (*batch, *left[-2:-1], *(right[-1:] if len(right) > 1 else ()))
    net.spend(*shape)
    factors = []
    for side, operand in enumerate((a, b)):
        is_weight = isinstance(b, Sums) == (side == 0)
        array = operand if is_weight and not isinstance(operand, Sums) else positions(operand.shape)
        array = array.T if transposed[side] else array
        array = np.expand_dims(array, side) if array.ndim == 1 else array
        net.spend(*batch, *array.shape[-2:])
        factors.append(np.broadcast_to(array, (*batch, *array.shape[-2:])).reshape(-1, *array.shape[-2:]))
    rows = positions((len(factors[0]), factors[0].shape[1], factors[1].shape[2]))
    if isinstance(b, Sums):  # (W·X)ᵀ = Xᵀ·Wᵀ
        tensor: Tensor = b
        weights, picks, rows = (x.swapaxes(1, 2) for x in (*factors, rows))
    else:
        tensor, (picks, weights) = a, factors
    n, k, j = np.nonzero(weights)
    net.spend(len(n), picks.shape[1])
    return net.combine(shape, [Terms(tensor, rows[n, :, j], picks[n, :, k], weights[n, k, j][:, None])])


def _gemm(call: Call) -> Tensor:
    a, b = call.tensor(0), call.tensor(1)
    if len(a.shape) != 2 or len(b.shape) != 2:
        raise Invalid(f"it needs two matrices, not the shapes {list(a.shape)} and {list(b.shape)}")
    product = _product(call.net, a, b, (bool(call.attributes.get("transA")), bool(call.attributes.get("transB"))))
    added = [(call.real("beta", 1), call.fitting(2, product.shape))] if call.given(2) else []
    return call.net.weighted([(call.real("alpha", 1), product), *added])


def _conv(call: Call) -> Tensor:
    net, x, w = call.net, call.tensor(0), call.constant(1)
    sides, group, padding = x.shape[2:], call.attributes.get("group", 1), call.attributes.get("auto_pad", b"NOTSET")
    d = len(sides)
    strides, dilations = (np.array(call.attributes.get(name, [1] * d)) for name in ("strides", "dilations"))
    fits = w.ndim == d + 2 > 2 and group > 0 and x.shape[1] == w.shape[1] * group and len(w) % group == 0
    if not (fits and tuple(call.attributes.get("kernel_shape", w.shape[2:])) == w.shape[2:]):
        raise Invalid(f"weights of shape {list(w.shape)} do not fit an input of shape {list(x.shape)}")
    if not (len(strides) == len(dilations) == d and min(*strides, *dilations) > 0):
        raise Invalid("it needs one positive stride and dilation for each axis")
    spans = (np.array(w.shape[2:]) - 1) * dilations + 1
    pads = np.reshape(call.attributes.get("pads", [0] * 2 * d), (2, d))
    if padding not in (b"NOTSET", b"VALID", b"SAME_UPPER", b"SAME_LOWER") or (padding != b"NOTSET" and pads.any()):
        raise Invalid("its auto_pad is unknown, or contradicts its pads")
    if padding in (b"SAME_UPPER", b"SAME_LOWER"):
        needed = (-(-np.array(sides) // strides) - 1) * strides + spans - sides
        if needed.min() < -2:
            raise Invalid(f"its auto_pad comes to {needed.min()}, for which runtimes shift the window or do not")
        total = np.maximum(needed, 0)
        before = (total + (padding == b"SAME_LOWER")) // 2
        pads = np.array([before, total - before])
    net.spend(*x.shape[:2], *(np.abs(pads).sum(axis=0, dtype=float) + sides))
    padded = np.pad(positions(x.shape), [(0, 0), (0, 0), *pads.T], constant_values=-1)
    windows: Any = sliding_window_view(padded, tuple(spans), tuple(range(2, d + 2)))
    windows = windows[(..., *(slice(None, None, step) for step in (*strides, *dilations)))]
    shape = (x.shape[0], len(w), *windows.shape[2 : d + 2])
    net.spend(*shape, *w.shape[1:])
    # The axes are: batch, group, filter, channel, place, offset in the kernel.
    picks = windows.reshape(shape[0], group, 1, w.shape[1], math.prod(shape[2:]), -1)
    weights = w.reshape(1, group, len(w) // group, w.shape[1], 1, -1) * (picks >= 0)
    rows = positions(shape).reshape(shape[0], group, len(w) // group, 1, -1, 1)
    product = net.combine(shape, [Terms(x, rows, picks, weights)])
    added = [(1.0, call.tensor(2).reshape((len(w),) + (1,) * d))] if call.given(2) else []
    return net.weighted([(1.0, product), *added])


def _reduce(call: Call) -> Tensor:
    x, listed = call.tensor(0), call.integers("axes", 1)
    if not listed and call.attributes.get("noop_with_empty_axes"):
        return x
    axes = normalize_axis_tuple(listed or range(len(x.shape)), len(x.shape))
    kept = tuple(1 if i in axes else n for i, n in enumerate(x.shape))
    shape = kept if call.attributes.get("keepdims", 1) else tuple(n for i, n in enumerate(x.shape) if i not in axes)
    total = call.net.combine(shape, [Terms(x, positions(kept), positions(x.shape), np.ones(()))])
    count = math.prod(x.shape[i] for i in axes)
    return total if call.op == "ReduceSum" else call.net.divide(total, np.array(float(count)))


def _reshape(call: Call) -> Tensor:
    x = call.tensor(0)
    like = np.broadcast_to(False, x.shape)
    match call.op:
        case "Flatten":
            axis = call.attributes.get("axis", 1)
            if abs(axis) > like.ndim:
                raise Invalid(f"its input has no axis {axis}")
            return x.reshape((math.prod(x.shape[:axis]), math.prod(x.shape[axis:])))
        case "Squeeze":
            axes = call.integers("axes", 1)
            if axes == []:
                raise Invalid("its axes are empty, which runtimes take for all or for none")
            return x.reshape(like.squeeze(tuple(axes) if axes else None).shape)
        case "Unsqueeze":
            return x.reshape(np.expand_dims(like, call.integers("axes", 1)).shape)
    sizes, copies = call.integers("shape", 1), not call.attributes.get("allowzero")
    if min(sizes, default=0) < -1:
        raise Invalid(f"its shape has the size {min(sizes)}")
    return x.reshape([x.shape[i] if n == 0 and copies else n for i, n in enumerate(sizes)])


def _concat(call: Call) -> Tensor:
    parts, axis = call.tensors(), call.attributes["axis"]
    call.net.spend(sum(math.prod(x.shape) for x in parts))
    if any(isinstance(x, Sums) for x in parts):
        return of_values(np.concatenate([call.net.values(x) for x in parts], axis))
    return np.concatenate([call.constant(i) for i in range(len(parts))], axis)


def _gather(call: Call) -> Tensor:
    x, indices = call.tensor(0), call.constant(1)
    axis = normalize_axis_index(call.attributes.get("axis", 0), len(x.shape))
    call.net.spend(*x.shape[:axis], indices.size, *x.shape[axis + 1 :])
    return _moved(call.net, x, lambda entries: entries.take(indices, axis))


def _slice(call: Call) -> Tensor:
    x, starts, ends = call.tensor(0), call.integers("starts", 1), call.integers("ends", 2)
    axes = normalize_axis_tuple(call.integers("axes", 3, range(len(starts))), len(x.shape))
    index = [slice(None)] * len(x.shape)
    for axis, start, end, step in zip(axes, starts, ends, call.integers("steps", 4, [1] * len(starts)), strict=True):
        if step < 0 and end in (2**31 - 1, 2**63 - 1):
            raise Invalid(f"it steps back to the end {end}, which runtimes take for all entries or for none")
        if step < 0 and start < -x.shape[axis]:
            raise Invalid(f"it steps back from {start}, which runtimes take for the first entry or for none")
        index[axis] = slice(start, end, step)
    return _moved(call.net, x, lambda entries: entries[tuple(index)])


def _split(call: Call) -> list[Tensor]:
    x, axis = call.tensor(0), call.attributes.get("axis", 0)
    length, sizes = x.shape[axis], call.integers("split", 1)
    if call.attributes.get("num_outputs", call.outputs) != call.outputs:
        raise Invalid(f"its num_outputs is not its number of outputs, {call.outputs}")
    each = -(-length // call.outputs)
    sizes = sizes or [*[each] * (call.outputs - 1), length - each * (call.outputs - 1)]
    if sum(sizes) != length or min(sizes) < 0 or len(sizes) != call.outputs:
        raise Invalid(f"it cannot split {length} entries into {call.outputs} parts of those sizes")
    entries = call.net.values(x) if isinstance(x, Sums) else x
    parts = np.split(entries, np.cumsum(sizes)[:-1], axis)
    return [of_values(part) if isinstance(x, Sums) else part for part in parts]


def _cast(call: Call) -> Tensor:
    x, to = call.tensor(0), call.attributes["to"]
    if to in (TensorProto.FLOAT, TensorProto.DOUBLE) and isinstance(x, Sums):
        return x
    if to not in (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.INT32, TensorProto.INT64) or isinstance(x, Sums):
        raise Invalid(f"a cast to {TensorProto.DataType.Name(to)} is not supported")
    dtype = helper.tensor_dtype_to_np_dtype(to)
    if dtype.kind == "f":
        return finite(x.astype(dtype))
    if element_type(x) == "float" and (x != np.trunc(x)).any():
        raise Invalid("it truncates a fraction to an integer, which can turn on a runtime's rounding")
    return _whole(x, dtype)


def finite(array: Array) -> Array:
    """A constant: integers as they are, and any kind of float as doubles, which hold it exactly."""
    if array.dtype.kind in "iub":
        return array
    if "int" in array.dtype.name:  # of 2 or 4 bits, which NumPy does not know as integers
        return array.astype(np.int8)
    if array.dtype.kind in "cOSU":
        raise Invalid("it holds something other than real numbers")
    if not np.isfinite(doubles := array.astype(float)).all():
        raise Invalid("it holds NaN or an infinity")
    return doubles


def literal(value: float) -> str:
    """A constant in a formula, exactly."""
    return f"({exact(finite(np.array(value)).item())})"


def constant_value(attributes: dict[str, Any]) -> Array:
    """The value of a Constant node."""
    if len(attributes) != 1 or "sparse_value" in attributes:
        raise Invalid("it needs exactly one dense value")
    ((name, value),) = attributes.items()
    return finite(np.asarray(value, np.int64 if name.startswith("value_int") else None))


def _dropout(call: Call) -> Tensor:
    if call.setting("training_mode", 2):
        raise Invalid("it is random in training mode")
    return call.tensor(0)


def activation_formula(op: str, x: str, real: Callable[[str, float], float]) -> str | None:
    """The formula of a non-decreasing operator of one input, given a way to read its attributes."""

    def slope(name: str, default: float) -> str:
        if not real(name, default) >= 0:
            raise Invalid(f"with a negative {name} it is not a non-decreasing activation")
        return literal(real(name, default))

    match op:
        case "Relu" | "Sigmoid" | "Tanh" | "Softsign" | "Softplus" | "Exp" | "Erf" | "Atan" | "Sinh":
            return f"{op.lower()}({x})"
        case "Elu":
            return f"elu({x})" if real("alpha", 1) == 1 else f"relu({x}) + {slope('alpha', 1)}*elu(-relu(-{x}))"
        case "Selu":
            alpha, gamma = slope("alpha", 1.67326319217681884765625), slope("gamma", 1.05070102214813232421875)
            return f"{gamma}*(relu({x}) + {alpha}*elu(-relu(-{x})))"
        case "Celu" if real("alpha", 1) > 0:
            return f"{slope('alpha', 1)}*elu({x}/{slope('alpha', 1)})"
        case "LeakyRelu":
            return f"relu({x}) - {slope('alpha', 0.01)}*relu(-{x})"
        case "HardSigmoid":
            return f"max(0, min(1, {slope('alpha', 0.2)}*{x} + {literal(real('beta', 0.5))}))"
    return None


def _activate(net: Assembler, x: Tensor, parameter: Array, formula: Callable[[float], str]) -> Tensor:
    """An activation with a parameter that may differ from entry to entry."""
    distinct, which = np.unique(parameter, return_inverse=True)
    net.spend(len(distinct), 2**12)  # each is parsed
    if np.broadcast_shapes(x.shape, parameter.shape) != x.shape:
        x = net.weighted([(np.ones(parameter.shape), x)])
    functions = [parse(formula(float(value)), ("x",)) for value in distinct]
    return net.activate(x, functions, which.reshape(parameter.shape))


def _activation(call: Call) -> Tensor:
    formula = activation_formula(call.op, "x", call.real)
    if formula is None:
        raise Invalid("its alpha must be positive")
    return call.net.activate(call.tensor(0), [parse(formula, ("x",))])


def _prelu(call: Call) -> Tensor:
    call.fitting(1, call.tensor(0).shape)
    if (call.constant(1) < 0).any():
        raise Invalid("with a negative slope it is not a non-decreasing activation")
    return _activate(call.net, call.tensor(0), call.constant(1), lambda a: f"relu(x) - {literal(a)}*relu(-x)")


def _extremum(call: Call) -> Tensor:
    if len(call.args) != 2:
        raise Invalid("it is supported only with two operands")
    return _activate(call.net, *call.constant_second(), lambda c: f"{call.op.lower()}(x, {literal(c)})")


def _clip(call: Call) -> Tensor:
    formula = "x"
    for name, i, op in (("min", 1, "max"), ("max", 2, "min")):
        if (bound := call.setting(name, i)) is not None:
            formula = f"{op}({formula}, {literal(float(np.asarray(bound).item()))})"
    return call.net.activate(call.tensor(0), [parse(formula, ("x",))])


def _batch_normalization(call: Call) -> Tensor:
    net, x, epsilon = call.net, call.tensor(0), call.real("epsilon", 1e-5)
    if call.attributes.get("training_mode") or call.outputs > 1 or not call.attributes.get("spatial", 1):
        raise Invalid("it is supported only in inference mode, channel by channel")
    shape = (-1,) + (1,) * (len(x.shape) - 2)
    scale, bias, mean, variance = (call.constant(i).reshape(shape) for i in range(1, 5))
    if not (variance > -epsilon).all():
        raise Invalid("a variance is not positive")
    # The factor is irrational, so it is an activation and not a weight.
    centred = net.weighted([(1.0, x), (-1.0, mean)])
    scaled = _activate(net, centred, variance, lambda v: f"x/sqrt({literal(v)} + {literal(epsilon)})")
    return net.weighted([(scale, scaled), (1.0, bias)])


_ACTIVATIONS = "Relu Sigmoid Tanh Softsign Softplus Exp Erf Atan Sinh Elu Selu Celu LeakyRelu HardSigmoid"
OPERATORS: dict[str, Operator] = {
    **dict.fromkeys(("Add", "Sub", "Mul", "Div", "Neg", "Sum"), _arithmetic),
    **dict.fromkeys(("Reshape", "Flatten", "Squeeze", "Unsqueeze"), _reshape),
    **dict.fromkeys(("ReduceSum", "ReduceMean"), _reduce),
    **dict.fromkeys(("Max", "Min"), _extremum),
    **dict.fromkeys(_ACTIVATIONS.split(), _activation),
    "PRelu": _prelu,
    "Clip": _clip,
    "BatchNormalization": _batch_normalization,
    "MatMul": lambda call: _product(call.net, call.tensor(0), call.tensor(1)),
    "Gemm": _gemm,
    "Conv": _conv,
    "Concat": _concat,
    "Gather": _gather,
    "Slice": _slice,
    "Split": _split,
    "Transpose": lambda call: _moved(call.net, call.tensor(0), lambda x: x.transpose(call.attributes.get("perm"))),
    "Shape": lambda call: np.array(call.tensor(0).shape, int)[
        call.attributes.get("start") : call.attributes.get("end")
    ],
    "Cast": _cast,
    "Constant": lambda call: constant_value(call.attributes),
    "Identity": lambda call: call.tensor(0),
    "Dropout": _dropout,
}
LAYOUT = "Reshape Flatten Squeeze Unsqueeze Transpose Concat Gather Slice Split Shape Identity Cast"
# No other operator takes integers: those above compute over the reals, where nothing truncates or overflows.
_ON_INTEGERS: dict[str, Operator] = {
    **dict.fromkeys(("Add", "Sub", "Mul"), _integer_arithmetic),
    **{op: OPERATORS[op] for op in LAYOUT.split()},
}


def apply(call: Call) -> Tensor | list[Tensor]:
    """The results of a node whose types are as ONNX specifies, so that its first input has the type of its data."""
    if not call.given(0) or element_type(call.tensor(0)) == "float":
        return OPERATORS[call.op](call)
    if call.op not in _ON_INTEGERS:
        raise Invalid("it is not supported on integers")
    return _ON_INTEGERS[call.op](call)
