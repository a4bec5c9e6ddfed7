"""The search for signed networks, in which each input reaches the output along paths of one sign. It is untrusted."""

from .directions import Obstacle, obstacle
from .network import Signed
from .problem import Problem
from .samples import scattered
from .search import fit

__all__ = ["Obstacle", "Problem", "Signed", "fit", "obstacle", "scattered"]
