"""Refuses the parts of an ONNX file that break its specification, or that runtimes read in different ways."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import AttributeProto, FunctionProto, ModelProto, NodeProto, TensorProto, ValueInfoProto

from ...kernel.errors import Invalid
from ...kernel.interval import Interval
from .operators import LAYOUT
from .rounding import NEUTRAL
from .tensors import Tensor, element_type

FIRST_OPSET = 7  # earlier ones broadcast in another way
LAST_OPSET = min(29, onnx.defs.onnx_opset_version())  # a later revision of an operator may mean something else

STANDARD = ("", "ai.onnx")
# A runtime prefers its own operator to the file's function of that name. Each domain includes those below it.
_RESERVED = ("", "ai.onnx", "com.microsoft", "com.ms", "org.pytorch", "org.openvinotoolkit", "com.amd", "trt")
# onnxruntime takes 2 as false in some of these, and others take it as true.
_FLAGS = ("keepdims", "noop_with_empty_axes", "allowzero", "transA", "transB", "training_mode", "spatial")


class Value(NamedTuple):
    """A tensor over the reals, with what a runtime holds in its place."""

    tensor: Tensor
    type: int  # a TensorProto.DataType
    computed: bool = False  # by float arithmetic, so the runtime's entries may be rounded
    varying: bool = False  # with the entries of an input
    batched: bool = False  # it comes from an input with an open dimension, if only through Shape
    transposed: bool = False  # it comes from a Transpose, which an optimiser can move past many operators


def require_distinct(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise Invalid(f"the {what} {name!r} is defined twice")


def parameters(function: FunctionProto) -> list[str]:
    """The names of a function's attributes."""
    return [*function.attribute, *(default.name for default in function.attribute_proto)]


def check_model(model: ModelProto) -> None:
    """Each name has one meaning. Not every runtime tells a function's overloads apart."""
    require_distinct("input", (value.name for value in model.graph.input))
    require_distinct("function", (f"{function.domain}.{function.name}" for function in model.functions))
    for function in model.functions:
        name = f"{function.domain}.{function.name}".lstrip(".")
        if any(f"{function.domain}.".startswith(f"{domain}.") for domain in _RESERVED):
            raise Invalid(
                f"the function {name} is in a domain of a runtime's own operators, which may be run in its place; "
                "give it another domain"
            )
        require_distinct(f"{name} attribute", parameters(function))
        outputs = (output for node in function.node for output in node.output if output)
        require_distinct(f"{name} tensor", [*function.input, *outputs])
        require_distinct(f"{name} input or output", [*function.input, *function.output])


def opset_of(owner: ModelProto | FunctionProto) -> int | None:
    """The version of the standard operators, if any are imported."""
    versions = sorted({entry.version for entry in owner.opset_import if entry.domain in STANDARD})
    if len(versions) > 1:
        raise Invalid(f"both opset {versions[0]} and opset {versions[1]} are imported")
    for version in versions:
        if version < FIRST_OPSET:
            raise Invalid(f"opset {version} is too old; convert the model to opset {FIRST_OPSET} or later")
        if version > LAST_OPSET:
            raise Invalid(f"opset {version} is unknown; convert the model to opset {LAST_OPSET} or earlier")
    return versions[0] if versions else None


def resolved(node: NodeProto, outer: Mapping[str, AttributeProto | None]) -> NodeProto:
    """The node with its references filled in from `outer`, the attributes of the function that it is in."""
    require_distinct("attribute", (attribute.name for attribute in node.attribute))
    if not any(attribute.ref_attr_name for attribute in node.attribute):
        return node
    copy = NodeProto()
    copy.CopyFrom(node)
    del copy.attribute[:]
    for attribute in node.attribute:
        reference = attribute.ref_attr_name
        if reference and reference not in outer:
            raise Invalid(
                f"its {attribute.name} refers to {reference!r}, which is no attribute of a function around it"
            )
        if (value := outer[reference] if reference else attribute) is not None:
            copy.attribute.append(value)
            copy.attribute[-1].name = attribute.name
    return copy


def schema_of(node: NodeProto, opset: int | None, model_opset: int | None) -> Any:
    """The specification of a standard node, whose inputs and attributes it allows."""
    if opset is None:
        raise Invalid("no opset is imported for it")
    context = onnx.checker.C.CheckerContext()
    context.ir_version, context.opset_imports = onnx.IR_VERSION, {"": opset}
    onnx.checker.check_node(node, context)
    schema = onnx.defs.get_schema(node.op_type, opset)
    # A runtime that inlines a function reads its nodes in the model's opset.
    if model_opset is not None and not (
        onnx.defs.has(node.op_type, model_opset)
        and onnx.defs.get_schema(node.op_type, model_opset).since_version == schema.since_version
    ):
        raise Invalid(f"it differs between its function's opset {opset} and the model's opset {model_opset}")
    for attribute in node.attribute:
        if attribute.name in _FLAGS and attribute.i not in (0, 1):
            raise Invalid(f"its {attribute.name} must be 0 or 1, not {attribute.i}")
    return schema


def check_types(node: NodeProto, schema: Any, args: Sequence[Value | None]) -> None:
    """Each type stands only where the specification has it, and is not mixed with another."""
    bound: dict[str, str] = {}
    for i, value in enumerate(args):
        if value is not None:
            formal, kind = schema.inputs[min(i, len(schema.inputs) - 1)], TensorProto.DataType.Name(value.type).lower()
            if f"tensor({kind})" not in formal.types:
                raise Invalid(f"its input {i} cannot be of type {kind}")
            if bound.setdefault(formal.type_str, kind) != kind:
                raise Invalid(f"it mixes the types {bound[formal.type_str]} and {kind}")
    if node.op_type == "Clip" and schema.since_version < 11 and "double" in bound.values() and len(node.attribute) < 2:
        raise Invalid("on doubles it needs both min and max before opset 11, where they default to float32's range")


def result_of(node: NodeProto, args: Sequence[Value | None], tensor: Tensor) -> Value:
    """An output of a standard node. Integers are exact, so none may come from a number that was rounded."""
    given, attributes = [value for value in args if value is not None], {a.name: a for a in node.attribute}
    real = element_type(tensor) == "float"
    batched = any(value.batched for value in given)
    if node.op_type in ("Constant", "Shape"):
        listed = TensorProto.FLOAT if real else TensorProto.INT64
        return Value(tensor, attributes["value"].t.data_type if "value" in attributes else listed, batched=batched)
    computed = any(value.computed for value in given)
    if computed and not real:
        raise Invalid("it casts a computed float to an integer, which can turn on a runtime's rounding")
    kind = attributes["to"].i if node.op_type == "Cast" else given[0].type
    varying = any(value.varying for value in given)
    transposed = node.op_type == "Transpose" or any(value.transposed for value in given)
    computed = computed or (real and node.op_type not in LAYOUT.split())
    return Value(tensor, kind, computed, varying, batched, transposed)


def check_origins(node: NodeProto, args: Sequence[Value | None], result: Value) -> None:
    """Refuses operands whose origin changes what a runtime computes."""
    given = [value for value in args if value is not None]
    if node.op_type == "MatMul" and given[0].transposed and len(given[1].tensor.shape) == 1:
        raise Invalid("onnxruntime miscomputes a vector's product after a Transpose; store the vector as [n, 1]")
    sized = any(value.batched and element_type(value.tensor) != "float" for value in given)
    if sized and node.op_type != "Reshape" and element_type(result.tensor) == "float":
        raise Invalid("it makes floats from the shape of a tensor with an open first dimension; give that a size")


def constant_doubles(node: NodeProto, args: Sequence[Value | None]) -> list[tuple[str, Tensor]]:
    """The operands, with their names, that an optimiser may take for neutral."""
    operands = zip(node.input, args, strict=True) if node.op_type in NEUTRAL else ()
    return [(name, x.tensor) for name, x in operands if x and x.type == TensorProto.DOUBLE and not x.varying]


def check_kept(node: NodeProto, name: str, constant: Interval) -> None:
    """onnxruntime drops an operation whose constant is neutral once rounded to float32."""
    n, lo, hi = NEUTRAL[node.op_type], constant.lo, constant.hi
    if ((lo.astype(np.float32) <= n) & (n <= hi.astype(np.float32))).all() and ((lo != n) | (hi != n)).any():
        raise Invalid(f"the constant {name!r} is {n} once rounded to float32, so onnxruntime drops the {node.op_type}")


def check_entries(tensor: TensorProto) -> None:
    """Runtimes disagree on a stored number that its type cannot hold. Narrow floats are stored as their bits."""
    dtype, entries = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type), np.array(tensor.int32_data, np.int64)
    lo, hi = (np.iinfo(dtype).min, np.iinfo(dtype).max) if dtype.kind in "iu" else (0, 256**dtype.itemsize - 1)
    if tensor.data_type == TensorProto.BOOL:
        entries, hi = np.append(entries, np.frombuffer(tensor.raw_data, np.uint8)), 1
    if len(outside := entries[(entries < lo) | (entries > hi)]):
        raise Invalid(f"it stores {outside[0]}, outside the range of {TensorProto.DataType.Name(tensor.data_type)}")


def fixed_sizes(declared: ValueInfoProto) -> list[int | None]:
    """The dimensions, with None for each that is left open."""
    dimensions = declared.type.tensor_type.shape.dim
    return [d.dim_value if d.HasField("dim_value") and d.dim_value >= 0 else None for d in dimensions]


def check_shapes(declarations: Iterable[ValueInfoProto], scope: Mapping[str, Value]) -> None:
    """Declared shapes are true, since a runtime may answer Shape from them."""
    for declared in declarations:
        if declared.name in scope and declared.type.tensor_type.HasField("shape"):
            sizes, shape = fixed_sizes(declared), scope[declared.name].tensor.shape
            if len(sizes) != len(shape) or any(size not in (None, n) for size, n in zip(sizes, shape, strict=True)):
                stated = ", ".join("?" if size is None else str(size) for size in sizes)
                raise Invalid(f"the tensor {declared.name!r} is declared of shape [{stated}], but is {list(shape)}")
