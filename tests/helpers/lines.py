"""The simplest functions and networks on [0, 1], for the tests of covers and of witnesses."""

import numpy as np

from iuaproof.kernel.formula import parse
from iuaproof.kernel.network import Layer, Network
from iuaproof.kernel.numbers import Q

UNIT = ((Q(0), Q(1)),)
HAIR = Q(1, 10**9)


def f(text):
    return parse(text, ("x",))


def line(slope=1.0, bias=0.0):
    return Network(1, (Layer(np.array([0, 1]), np.array([0]), np.array([slope]), np.array([bias]), None),), (1,))
