"""Reads an ONNX file as a network with exact weights, or as the formula of its function."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import AttributeProto, FunctionProto, ModelProto, NodeProto, TensorProto, ValueInfoProto

from ...kernel import limits
from ...kernel.claims.claim import Axis
from ...kernel.errors import Invalid, Undecided
from ...kernel.evaluation import evaluate
from ...kernel.formula import parse
from ...kernel.function import Function
from ...kernel.interval import Array, Interval, point
from ...kernel.network import Network
from ...kernel.numbers import Q
from ...proofs.activations import NODES, squashable
from ..files import PathLike, read_bytes
from ..formulas.from_network import network_formula
from ..wording import counted
from . import valid
from .operators import OPERATORS, Call, activation_formula, apply, constant_value, finite, literal
from .rounding import doubtful_argument
from .tensors import Assembler, Shape, Sums, Tensor, element_type, of_values, positions
from .valid import STANDARD, Value

MAX_CALL_DEPTH = 20

Parameters: TypeAlias = dict[str, AttributeProto | None]  # a function's attributes; None if one is not given

_REAL = (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.FLOAT16, TensorProto.BFLOAT16)
_SIGNS = {"Add": "+", "Sum": "+", "Sub": "-", "Mul": "*", "Div": "/", "Pow": "^"}
_CALLS = ("Log", "Sqrt", "Sin", "Cos", "Tan", "Asin", "Acos", "Cosh", "Abs", "Max", "Min")
_PREFIXES = {"Neg": "-", "Reciprocal": "1/", "Identity": ""}


@dataclass(frozen=True)
class Model:
    network: Network
    whole: tuple[str, ...]  # the file's own functions that were read as one activation each


@contextmanager
def _at(place: str) -> Iterator[None]:
    """Names the place of a fault. NumPy is what finds most shapes, axes and indices that do not fit."""
    try:
        yield
    except (ValueError, IndexError, TypeError, KeyError, OverflowError, onnx.checker.ValidationError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise Invalid(f"{place}: {reason if isinstance(error, Invalid) else f'it is malformed ({reason})'}") from error


def _array(tensor: TensorProto) -> Array:
    if tensor.data_location == TensorProto.EXTERNAL or tensor.external_data:
        raise Invalid("its data is in another file, which is never opened; save the model as one file")
    onnx.checker.check_tensor(tensor)  # its entries are stored once
    valid.check_entries(tensor)
    return finite(onnx.numpy_helper.to_array(tensor))


def _attributes(node: NodeProto) -> dict[str, Any]:
    return {attribute.name: _value(attribute) for attribute in node.attribute}


def _parameters(function: FunctionProto, node: NodeProto) -> Parameters:
    """The function's attributes, as this node calls it."""
    declared: Parameters = dict.fromkeys(valid.parameters(function))
    for attribute in node.attribute:
        if attribute.name not in declared:
            raise Invalid(f"its function has no attribute {attribute.name!r}")
    if len(node.input) != len(function.input) or len(node.output) > len(function.output):
        raise Invalid("its inputs and outputs are not those of its function")
    return declared | {attribute.name: attribute for attribute in (*function.attribute_proto, *node.attribute)}


def _value(attribute: AttributeProto) -> Any:
    if attribute.type == AttributeProto.TENSOR:
        return _array(attribute.t)
    if attribute.type == AttributeProto.FLOAT:
        finite(np.array(attribute.f))
    return onnx.helper.get_attribute_value(attribute)


def _input_shape(value: ValueInfoProto, batch: int) -> Shape:
    """A first dimension that is left open is the batch."""
    kind, sizes = value.type.tensor_type, valid.fixed_sizes(value)
    if kind.elem_type not in _REAL or not kind.HasField("shape"):
        raise Invalid(f"the input {value.name!r} is not a floating-point tensor of a stated shape")
    if None in sizes[1:]:
        raise Invalid(f"the input {value.name!r} has an open dimension besides the batch")
    if 0 in sizes:
        raise Invalid(f"the input {value.name!r} has a dimension of size 0")
    return tuple(batch if size is None else size for size in sizes)


def _operation(node: NodeProto, args: list[str]) -> str | None:
    """One standard node as a formula, if it acts entry by entry."""
    op, attributes = node.op_type, _attributes(node)
    if op == "Constant":
        value = constant_value(attributes)
        is_double = value.shape in ((), (1,)) and float(value.item()) == value.item()
        return literal(float(value.item())) if is_double else None
    if op == "Cast":
        return args[0] if attributes.get("to") in (TensorProto.FLOAT, TensorProto.DOUBLE) else None
    if op in _SIGNS:
        return _SIGNS[op].join(args)
    if op in _CALLS or op in _PREFIXES:
        return f"{_PREFIXES.get(op, op.lower())}({', '.join(args)})"
    return activation_formula(op, args[0], lambda name, default: float(attributes.get(name, np.float32(default))))


class _Reader:
    def __init__(self, model: ModelProto, batch: int = 1) -> None:
        valid.check_model(model)
        self.model, self.opset, self.whole = model, valid.opset_of(model), list[str]()
        self.functions = {(f.domain, f.name, f.overload): f for f in model.functions}
        constants = {tensor.name for tensor in model.graph.initializer}
        given = [value for value in model.graph.input if value.name not in constants]
        shapes = [_input_shape(value, batch) for value in given]
        inputs = sum(map(math.prod, shapes))
        if not 0 < inputs <= limits.VARIABLES * batch:
            raise Invalid(f"a network has from 1 to {limits.VARIABLES:,} inputs, not {inputs:,}")
        self.net, self.batch = Assembler(inputs, batch), batch
        self.scope: dict[str, Value] = {}
        self.batched: list[Array] = []  # the network's inputs that have a batch axis, which is their first
        first = 0
        for value, shape in zip(given, shapes, strict=True):
            entries = first + positions(shape)
            kind, batched = value.type.tensor_type.elem_type, None in valid.fixed_sizes(value)
            self.scope[value.name] = Value(of_values(entries), kind, varying=True, batched=batched)
            self.batched += [entries] if batched else []
            first += entries.size

    def network(self) -> Network:
        graph, scope = self.model.graph, self.scope
        if graph.sparse_initializer:
            raise Invalid("sparse initialisers are not supported")
        for tensor in graph.initializer:
            with _at(f"the weight {tensor.name!r}"):
                _define(scope, tensor.name, Value(_array(tensor), tensor.data_type))
        self.run(graph.node, scope, self.opset, {}, 0)
        self.check_shapes([*graph.input, *graph.value_info, *graph.output], scope)
        outputs = [_find(scope, value.name).tensor for value in graph.output]
        if not sum(math.prod(output.shape) for output in outputs):
            raise Invalid("the network has no output")
        return self.net.finish(outputs)

    def check_shapes(self, declarations: Sequence[ValueInfoProto], scope: dict[str, Value]) -> None:
        if self.batch == 1:  # files with an open batch often declare it as 1 further on
            valid.check_shapes(declarations, scope)

    def run(
        self, nodes: Sequence[NodeProto], scope: dict[str, Value], opset: int | None, outer: Parameters, depth: int
    ) -> None:
        for written in nodes:
            function = self.functions.get((written.domain, written.op_type, written.overload))
            standard = written.domain in STANDARD
            if written.op_type not in OPERATORS if standard else function is None:
                name = written.op_type if standard else f"{written.domain}.{written.op_type}"
                raise Invalid(f"the operator {name} is not supported")
            with _at(f"the {written.op_type} node {written.name or next(iter(written.output), '')!r}"):
                self.net.spend(1)
                node = valid.resolved(written, outer)
                args = [_find(scope, name) if name else None for name in node.input]
                if function is None:
                    results = self.operator(node, args, opset)
                else:
                    results = self.call(function, args, _parameters(function, node), depth + 1)
                for name, result in zip(node.output, results, strict=False):
                    _define(scope, name, result)

    def operator(self, node: NodeProto, args: list[Value | None], opset: int | None) -> list[Value]:
        tensors = [None if value is None else value.tensor for value in args]
        call = Call(self.net, node.op_type, tensors, _attributes(node), len(node.output))
        valid.check_types(node, valid.schema_of(node, opset, self.opset), args)
        results = apply(call)
        values = [valid.result_of(node, args, y) for y in (results if isinstance(results, list) else [results])]
        if self.batch == 1:  # a batch of two is read only to see which rows mix
            valid.check_origins(node, args, values[0])
            for name, constant in valid.constant_doubles(node, args):
                valid.check_kept(node, name, self.enclosure(constant))
        return values

    def enclosure(self, constant: Tensor) -> Interval:
        """Of a tensor that does not vary with the inputs."""
        if not isinstance(constant, Sums):
            return point(constant)
        units = tuple(self.net.values(constant).ravel().tolist())
        self.net.spend(sum(2**12 + len(layer) + len(layer.sources) for layer in self.net.layers))
        return Network(self.net.inputs, tuple(self.net.layers), units).bounds(point(np.zeros((1, self.net.inputs))))

    def call(self, function: FunctionProto, args: list[Value | None], outer: Parameters, depth: int) -> list[Value]:
        if depth > MAX_CALL_DEPTH:
            raise Invalid(f"functions call each other more than {MAX_CALL_DEPTH} deep")
        scope = {name: value for name, value in zip(function.input, args, strict=True) if value is not None}
        if len(scope) < len(args):
            raise Invalid("one of its inputs is missing")
        activation, formulas = self.activation(function, outer) or (None, {})
        if activation and isinstance(x := scope[function.input[0]].tensor, Sums) and x.shape:
            self.whole.append(function.name)
            self.outline(function, scope, outer, formulas)
            (y,) = function.output
            scope[y] = scope[y]._replace(tensor=self.net.activate(x, [activation]), computed=True)
        else:
            self.run(function.node, scope, valid.opset_of(function), outer, depth)
        self.check_shapes(function.value_info, scope)
        return [_find(scope, name) for name in function.output]

    def outline(
        self, function: FunctionProto, scope: dict[str, Value], outer: Parameters, formulas: dict[str, str]
    ) -> None:
        """Gives an activation's tensors their types and shapes. For each result, its largest operand stands in."""
        argument = scope[function.input[0]]
        everywhere = Interval(np.full((1, 1), -np.inf), np.full((1, 1), np.inf))
        x = everywhere if argument.varying else self.enclosure(argument.tensor)
        x = Interval(x.lo.reshape(1, -1), x.hi.reshape(1, -1))
        for node in (valid.resolved(written, outer) for written in function.node):
            args = [_find(scope, name) for name in node.input]
            valid.check_types(node, valid.schema_of(node, valid.opset_of(function), self.opset), args)
            for name, _ in valid.constant_doubles(node, args):
                try:
                    valid.check_kept(node, name, evaluate(parse(formulas[name], ("x",)), x).values)
                except Invalid:
                    self.net.spend(2**24)  # the analysis is slow
                    if not _within_rounding(function):
                        raise
            operands = [value.tensor for value in args] or [constant_value(_attributes(node))]
            largest = max(operands, key=lambda tensor: (isinstance(tensor, Sums), len(tensor.shape)))
            scope[node.output[0]] = valid.result_of(node, args, largest)

    def activation(self, function: FunctionProto, parameters: Parameters) -> tuple[Function, dict[str, str]] | None:
        """The function as one activation, and each tensor's formula, if it acts entry by entry and is squashable."""
        if len(function.input) != 1 or len(function.output) != 1 or len(function.node) > 4 * NODES:
            return None
        _require_stored_exponents(function)
        names, definitions = {function.input[0]: "x"}, list[str]()
        formulas = dict(names)
        varying, integers = set(function.input), set[str]()
        for node in (valid.resolved(written, parameters) for written in function.node):
            if node.domain not in STANDARD or len(node.output) != 1:
                return None
            if varying.intersection(node.input):
                varying.update(node.output)
            elif node.op_type in ("Cast", "Div") or not (node.input or node.op_type == "Constant"):
                return None  # on constants those two may round
            if integers.intersection(node.input[:1] if node.op_type == "Pow" else node.input):
                return None  # a formula is over the reals, and only as an exponent is an integer one of them
            text = _operation(node, [names.get(name, "?") for name in node.input])
            if text is None:
                return None
            if node.op_type == "Constant" and element_type(constant_value(_attributes(node))) != "float":
                integers.update(node.output)
            names[node.output[0]] = f"t{len(definitions)}"
            definitions.append(f"t{len(definitions)} = {text}")
            formulas[node.output[0]] = "; ".join([*definitions, names[node.output[0]]])
        try:
            return squashable("; ".join([*definitions, names.get(function.output[0], "?")])).function, formulas
        except Invalid:
            return None


def _within_rounding(function: FunctionProto) -> bool:
    """Whether it ends as an export does, and dropped operations move its result no more than float32 rounding may."""
    last = function.node[-1]
    if last.op_type == "Cast" and last.output == function.output and _attributes(last).get("to") == TensorProto.FLOAT:
        with suppress(Undecided):  # it has a node of a kind that no export has
            return doubtful_argument(function, -(2.0**100), 2.0**100, Q(1, 2**20)) is None
    return False


def _require_stored_exponents(function: FunctionProto) -> None:
    """An exponent that is whole over the reals may not be so once rounded, and a negative base then gives NaN."""
    stored = {name for node in function.node if node.op_type == "Constant" for name in node.output}
    if any(node.op_type == "Pow" and not stored.issuperset(node.input[1:]) for node in function.node):
        raise Invalid("Pow is not supported unless its exponent is a stored constant")


def _mixes_batch(model: ModelProto) -> bool:
    """Whether, in a batch of two, some row of an output reads the other row of an input."""
    reader = _Reader(model, batch=2)
    try:
        network = reader.network()
    except Invalid:
        return False  # it has no such batch, as when it reshapes to a stored size
    reads, first = np.zeros((network.size, 2), bool), network.inputs
    for entries in reader.batched:
        reads[entries[0], 0] = reads[entries[1], 1] = True
    for layer in network.layers:
        edges, rows = np.nonzero(reads[layer.sources])
        reads[first + np.searchsorted(layer.starts, edges, "right") - 1, rows] = True
        first += len(layer)
    sizes = [math.prod(reader.scope[value.name].tensor.shape) for value in model.graph.output]
    own_rows = np.concatenate([2 * np.arange(size) // size for size in sizes])
    return bool(reads[list(network.outputs), 1 - own_rows].any())


def _find(scope: dict[str, Value], name: str) -> Value:
    if name not in scope:
        raise Invalid(f"the tensor {name!r} is used before it is defined")
    return scope[name]


def _define(scope: dict[str, Value], name: str, value: Value) -> None:
    if name and name in scope:
        raise Invalid(f"the tensor {name!r} is defined twice")
    scope[name] = value


@np.errstate(all="ignore")
def read_model(path: PathLike) -> Model:
    data = read_bytes(path)
    try:
        model = onnx.load_model_from_string(data)
    except DecodeError as error:
        raise Invalid(f"{path} is not an ONNX file, or is cut short") from error
    if not (model.HasField("graph") and model.opset_import):
        raise Invalid(f"{path} is not an ONNX file, or is cut short")
    with _at(str(path)):
        reader = _Reader(model)
        network = reader.network()
        if reader.batched and _mixes_batch(model):
            raise Invalid("it mixes entries along its open first dimension, which is then no batch; give that a size")
        return Model(network, tuple(dict.fromkeys(reader.whole)))


def read_network(path: PathLike) -> Network:
    """The network whose bounds are those of propagating intervals through the file, one operator at a time."""
    return read_model(path).network


def require_inputs(path: PathLike, network: Network, domain: tuple[Axis, ...] | None) -> list[str]:
    """The names that the domain gives to the network's inputs."""
    m = network.inputs
    if domain is None or len(domain) != m:
        example = "x=0:1" if m == 1 else "x1=0:1,x2=0:1" if m == 2 else f"x1..x{m}=0:1"
        has = "there is no domain" if domain is None else f"the domain has {len(domain)}"
        raise Invalid(
            f"{path} has {counted(m, 'input')}, but {has}; name each in order, as in `domain='{example}'`, "
            "or give a .vnnlib file"
        )
    return [axis.name for axis in domain]


def onnx_function(path: PathLike, domain: tuple[Axis, ...] | None, output: str | None = None) -> str:
    """The file's function as a formula in the domain's names. `output` picks one output, as in `0` or `Y_0`."""
    network = read_network(path)
    names, count = require_inputs(path, network, domain), len(network.outputs)
    if output is None:
        return network_formula(network, names)
    index = re.fullmatch(r"(?:[Yy]_?)?([0-9]{1,9})", str(output).strip())
    if index is None or int(index[1]) >= count:
        raise Invalid(f"{path} has no output {output!r}; its outputs are numbered from 0 to {count - 1}")
    return network_formula(network, names, [int(index[1])])
