"""Every lemma. A module of this package lists in THEOREMS those of its lemmas that rules cite."""

from ..lemma import Lemma, closure
from . import affine, compose, extent, grid, reduction, robust, tree

_MODULES = (grid, tree, affine, compose, robust, extent, reduction)
LIBRARY: list[Lemma] = closure(lemma for module in _MODULES for lemma in module.THEOREMS)
