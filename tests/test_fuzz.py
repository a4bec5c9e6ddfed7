"""Damages small valid inputs for each of our parsers. IUAPROOF_FUZZ sets how many, and IUAPROOF_SEED which."""

import gzip
import os
import random
import re
import traceback
import warnings
from collections import Counter
from contextlib import suppress
from pathlib import Path

import onnx
import onnx_models
import pytest
from google.protobuf.message import Message

from iuaproof.claims.certificates import load
from iuaproof.claims.problem import read_activation, read_delta, read_domain, read_source
from iuaproof.formats.dimacs import read_dimacs
from iuaproof.formats.onnx.read import read_network
from iuaproof.formats.tables.points import read_points
from iuaproof.kernel.activation import activation_function
from iuaproof.kernel.errors import Failure
from iuaproof.kernel.formula import parse

COUNT = int(os.environ.get("IUAPROOF_FUZZ", "300"))
SEED = os.environ.get("IUAPROOF_SEED", "0")
CERTIFICATES = Path(__file__).parent.parent / "certificates"

TOKEN = re.compile(rb"[-+]?[0-9.]+|[\w\x80-\xff]+|\s+|.", re.DOTALL)
NUMBERS = f"0 -0 1 -1 2 3 0.5 1/0 1e308 -1e400 1e-400 1e99999999999 {2**63} {'9' * 5000} nan inf 0x1p3 ² ٣ 1_0".split()
MARKS = [*"()[]{},;:=\"'#%\\|^*/.- \t\r\n\0\x1b\x85\u2028\ufeffπ−", "..", "()", "(" * 3000, "-" * 3000]
INTEGERS = [0, 1, -1, 2, -2, 3, 7, 11, 16, 10**6, 2**31 - 1, 2**62, -(2**63)]
FLOATS = [0.0, -1.0, 1e-45, 3e38, float("inf"), float("nan")]


def damaged(rng, samples):
    """One sample, with a few of its tokens dropped, repeated or replaced, or with a byte changed."""
    tokens = TOKEN.findall(rng.choice(samples))
    for _ in range(rng.choice([1, 1, 1, 2, 2, 4])):
        start = rng.randrange(len(tokens) + 1)
        end, other = start + rng.choice([0, 1, 1, 1, 3, 10]), TOKEN.findall(rng.choice(samples))
        choices = [
            [],
            tokens[start:end] * rng.choice([2, 30]),
            other[rng.randrange(len(other)) :][: rng.choice([1, 1, 5])],
            [rng.choice(MARKS).encode()],
            [rng.randbytes(1)],
        ]
        tokens[start:end] = rng.choice(choices)
    return b"".join(tokens)[: rng.choice([None] * 20 + [rng.randrange(200)])]


def reworded(rng, samples):
    """The same syntax with another number or word, which gets past the grammar."""
    tokens, words = TOKEN.findall(rng.choice(samples)), re.findall(rb"[A-Za-z_]\w*", b" ".join(samples))
    places = [i for i, token in enumerate(tokens) if re.search(rb"\w", token)]
    for i in rng.choices(places, k=rng.choice([1, 1, 2, 3])):
        tokens[i] = (
            rng.choice(words) if tokens[i][:1].isalpha() and rng.random() < 0.8 else rng.choice(NUMBERS).encode()
        )
    return b"".join(tokens)


def _leaves(message):
    for field, value in message.ListFields():
        repeated = not isinstance(value, Message | str | bytes | int | float)
        for index, item in enumerate(value) if repeated else [(None, value)]:
            yield message, field.name, index, item
            if isinstance(item, Message):
                yield from _leaves(item)


def rewired(rng, samples):
    """A well-formed ONNX file, with a field dropped, repeated or changed."""
    model = onnx.load_model_from_string(rng.choice(samples))
    for _ in range(rng.choice([1, 1, 2])):
        leaves = list(_leaves(model))
        message, name, index, old = rng.choice(leaves)
        others = _leaves(onnx.load_model_from_string(rng.choice(samples)))
        alike = [item for _, key, _, item in [*leaves, *others] if key == name and type(item) is type(old)]
        new = rng.choice({int: INTEGERS, float: FLOATS}.get(type(old), alike))
        with suppress(ValueError):  # outside the field's own type
            if rng.random() < 0.2 or (isinstance(old, Message) and index is None):
                message.ClearField(name) if index is None else getattr(message, name).pop(index)
            elif index is None:
                setattr(message, name, new)
            elif isinstance(old, Message) or rng.random() < 0.2:
                getattr(message, name).append(new)
            else:
                getattr(message, name)[index] = new
    return model.SerializeToString()


def networks(path):
    def model(*args, **constants):
        return onnx_models.write(path, *args, **constants).read_bytes()

    w, b = [[1.0, -2.0], [0.5, 3.0]], [0.25, -1.0]
    soft = onnx_models.function("Soft", "t = Abs(a) one = Constant<value_float=1.0>() u = Add(t, one) b = Div(a, u)")
    return [
        model(onnx_models.SPIKE, **onnx_models.SPIKE_CONSTANTS),
        model("h = Gemm<alpha=2.0, transB=1>(x, w, b) s = Sigmoid(h) y = MatMul(s, w)", (1, 2), w=w, b=b),
        model("h = Conv<pads=[1,1], strides=[2], group=1>(x, w, b) y = Flatten<axis=1>(h)", (1, 2, 3), w=[w, w], b=b),
        model("h = Reshape(x, s) t = Transpose<perm=[1,0]>(h) y = ReduceSum<keepdims=0>(t, a)", (4,), s=[2, 2], a=[1]),
        model("p, q = Split<axis=1>(x, s) c = Concat<axis=1>(q, p) y = Gather<axis=1>(c, s)", (1, 3), s=[1, 2]),
        model("h = Slice(x, i, j, j, j) u = Unsqueeze(h, i) y = Squeeze(u, i)", (1, 3), i=[0], j=[1]),
        model("h = BatchNormalization<epsilon=0.1>(x, b, b, b, v) y = PRelu(h, v)", (1, 2), b=b, v=[1.0, 2.0]),
        model("h = Clip(x, lo, hi) e = Elu<alpha=0.5>(h) m = Max(e, lo) y = Cast<to=1>(m)", lo=0.0, hi=1.0),
        model("h = local.Soft(x) y = LeakyRelu<alpha=0.1>(h)", functions=soft),
    ]


def as_text(path):
    """As Python decodes a command line."""
    return path.read_bytes().decode(errors="surrogateescape")


def function_file(path, domain=None):
    """A reader's formula must in turn be readable, or be refused."""
    formula, axes = read_source(path, domain)
    return parse(formula, tuple(axis.name for axis in axes))


def activation(path):
    name = as_text(path)
    return read_activation(name) if "IUAPROOF_FUZZ" in os.environ else activation_function(name.lower())  # z3 is slow


FORMULAS = [
    "t = x*y; sin(t) + 0.5*exp(-x^2); max(x, y, 1e-3)/(2 + abs(y))",
    "sum(i*x[i]**2, i=1..2) - prod(cos(x[j]/sqrt(j)), j=1..2)",
    "table(x, 0,1, 1/2,3, 2,-1) + smoothrelu(y, 2)*log(pi + e)^(1/3) - 2^-3",
]
CORES = [
    '(FPCore (x y) :name "a" :pre (and (<= 0 x 1) (< -1/2 y 0x1.8p1))'
    " (let* ([t (* x y)] [u (fma t 2 PI)]) (hypot t u)))",
    "; note\n(FPCore f ((! :precision binary32 x)) :pre (<= 1 x (digits 3 1 2)) (if (< x 2) (- x) (- (pow x 2) 6)))",
    "(FPCore (x) :pre (not (or (> x 2) (< x 1e-1))) (let ([y (sqrt x)]) (array (atan2 y x) (fmax y E) (cbrt y))))",
]
TABLES = [
    "Title\nspeed [m/s],power\n# note\n0,1.5\n2,-0.25\n1e3,3\n",
    'a (input);b (input);"c (N, output)"\r\n0;0;1,5\r\n0;1;2\r\n1;0;3\r\n1;1;4\r\n',
    "u\\v\t0\t1\n0\t1\t2\n5\t3\t4\n",
    "# x y\n0 1\n1 2\n",
]
POINTS = ['x,y,c\n0,0.5,a\n1,NA,b\n#,2,b\n2,1e1,"b, c"\n,,a\n', "id;c;x\n1;0;0,5\n2;1;1.000,25\n", "x,c\n0,+1\n1,1.0\n"]
DIMACS = ["c note\np cnf 3 2\n1 -2 0\n2 3\n-1 0\n%\n0\n", "p dnf 2 2\r\n1 2 0 -1 0\r\n"]
QUERIES = [
    "; note\n(declare-const X_0 Real)(declare-const Y_0 Real)\n(assert (<= X_0 0.5))(assert (>= (* 2 X_0) (- 1)))"
    "(assert (or (and (<= Y_0 1)) (> Y_0 (/ 3 2))))",
    "(vnnlib-version <2.0>)(declare-network f (declare-input X float32 [1,2]) (declare-output Y float32 [1]))"
    "(assert (and (<= 0 X[0,0]) (< X[0,0] 1e1) (= X[0,1] (+ 1 2))))",
]
UNIT = read_domain("x=0:1")

# The file's suffix, its reader, and valid samples.
PARSERS = {
    "formula": ("", lambda path: parse(as_text(path), ("x", "y", "x1", "x2")), FORMULAS),
    "domain": ("", lambda path: read_domain(as_text(path)), ["x=0:2*pi, y=-1/3:max(1,e)", "x1..x3=0:1,z[1..2]=1e-3:1"]),
    "delta": ("", lambda path: read_delta(as_text(path), "x", UNIT), ["0.25", "1/3", "1.5 %", "sqrt(2)*1e-3", "2^-4"]),
    "activation": ("", activation, ["Sigmoid", "smoothrelu:2", "max(0, min(x, 1))", "atan(x) + 1", "x/(1 + abs(x))"]),
    "certificate": (".json", load, lambda _: [(CERTIFICATES / f"{n}.json").read_bytes() for n in ("range", "trivial")]),
    "gzip": (".json.gz", load, lambda _: [gzip.compress((CERTIFICATES / "range.json").read_bytes(), mtime=0)]),
    "fpcore": (".fpcore", function_file, CORES),
    "table": (".csv", function_file, TABLES),
    "points": (".csv", lambda path: read_points(path, "c", None), POINTS),
    "dimacs": (".txt", read_dimacs, DIMACS),
    "vnnlib": (".vnnlib", lambda path: read_domain(str(path)), QUERIES),
    "onnx": (".onnx", lambda path: function_file(path, f"x1..x{read_network(path).inputs}=0:1"), networks),
}


@pytest.mark.parametrize("name", PARSERS)
def test_any_input_gives_a_value_or_a_verdict(name, tmp_path):
    suffix, read, samples = PARSERS[name]
    path, rng = tmp_path / f"input{suffix}", random.Random(f"{name} {SEED}")
    samples = samples(path) if callable(samples) else [text.encode() for text in samples]
    for data in samples:
        path.write_bytes(data)
        read(path)
    outcomes, crashes = Counter(), {}
    for _ in range(COUNT):
        path.unlink()  # overwriting would wait for the disk
        path.write_bytes(data := rng.choice([damaged, rewired if name == "onnx" else reworded])(rng, samples))
        try:
            with warnings.catch_warnings(action="error"):
                read(path)
            outcomes["value"] += 1
        except Failure as error:
            outcomes[type(error).__name__] += 1
        except Exception as error:
            place = [frame for frame in traceback.extract_tb(error.__traceback__) if "iuaproof" in frame.filename][-1]
            crashes[f"{Path(place.filename).name}:{place.lineno} {type(error).__name__}"] = (
                str(error)[:200],
                data[:400],
            )
    print(name, dict(outcomes))
    assert not crashes, "\n".join(f"{place}: {found}" for place, found in crashes.items())
    assert outcomes.total() > outcomes["value"]
