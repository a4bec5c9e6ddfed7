"""Which unit to add to a cascade, and which to take from it."""

import numpy as np
from numpy.random import Generator

from ...kernel.interval import Array
from .cascade import Cascade
from .descent import Descent

CANDIDATES = 160


def _directions(cascade: Cascade, random: Generator) -> Array:
    """Rows for new units: over a few inputs, over a few values of any kind, or near a row that is there."""
    shape = CANDIDATES, cascade.weights.shape[1]
    kind = random.integers(3, size=(CANDIDATES, 1))
    reach = np.where(kind == 0, cascade.first, shape[1])
    rows = random.exponential(1, shape) * (random.random(shape) < random.random((CANDIDATES, 1)) * 4 / reach)
    rows[np.arange(CANDIDATES), random.integers(1, reach[:, 0])] += 1
    near = cascade.weights[random.integers(cascade.size + 1, size=CANDIDATES)]
    near *= random.lognormal(0, random.uniform(0, 0.7, (CANDIDATES, 1)), shape)
    return np.where((kind == 2) | (np.arange(shape[1]) == 0), near, rows * (np.arange(shape[1]) < reach))


def additions(cascade: Cascade, descent: Descent, count: int, random: Generator) -> list[Cascade]:
    """With one more unit: of many random ones, those that best explain what the present weights cannot."""
    values, errors = cascade.values(descent.inputs), descent.errors(cascade)
    rows, turns = _directions(cascade, random), random.choice([-1, 1], (CANDIDATES, 1))
    rows[:, 0] = 0
    z = rows @ values
    bends = z[np.arange(CANDIDATES), random.choice(len(errors), CANDIDATES, p=_shares(errors))][:, None]
    # A unit's width is the distance from its bend to a near or a far sample, whatever the scale there.
    ranks = (len(errors) * 10 ** random.uniform(-2.1, 0, CANDIDATES)).astype(int)
    widths = np.sort(np.abs(z - bends), axis=1)[np.arange(CANDIDATES), ranks][:, None]
    spans = np.ptp(z, axis=1, keepdims=True) + 1e-9
    widths = spans if cascade.scales.problem.is_relu else np.where(widths > 1e-9 * spans, widths, spans)
    rows[:, :1] = -bends
    rows /= widths
    stress = (np.abs(errors) / (np.abs(errors).max() + 1e-300) + 0.1) ** random.choice([0, 1, 2])
    units, errors = stress * cascade.scales.unit(rows @ values, turns), stress * errors
    i, j = np.nonzero(cascade.weights)
    jacobian = stress * cascade.gains(cascade.slopes(cascade.weights[:-1] @ values))[i] * values[j]
    jacobian /= np.linalg.norm(jacobian, axis=1, keepdims=True) + 1e-30
    matrix = jacobian @ jacobian.T + (np.abs(errors).max() + 1e-10) * np.eye(len(i))
    shared = jacobian @ units.T
    explained = np.linalg.solve(matrix, shared)
    novelty = np.maximum((units**2).sum(axis=1) - (shared * explained).sum(axis=0), 1e-12)
    scores = (explained.T @ (jacobian @ errors) - units @ errors) / np.sqrt(novelty)
    descent.work += len(errors) * (6 + len(i) / 40)
    # A unit stands as early as it can, so that later ones may come to read it.
    places = [max(0, int(np.flatnonzero(np.append(1, row[1:]))[-1]) + 1 - cascade.first) for row in rows]
    return [cascade.with_unit(places[c], rows[c], turns[c, 0]) for c in np.argsort(-scores)[:count]]


def _shares(errors: Array) -> Array:
    weight = errors**4 + np.mean(errors**4) + 1e-300
    return np.asarray(weight / weight.sum())


def removals(cascade: Cascade, descent: Descent, count: int) -> list[Cascade]:
    """With one unit less: those that are missed least when a sum of earlier values stands in for them."""
    from scipy.optimize import lsq_linear  # slow to import, and only a fit needs it

    values, found = cascade.values(descent.inputs), []
    for i, j in enumerate(range(cascade.first, len(values))):
        means = values[: j + 1].mean(axis=1)
        centred = np.asarray(np.linalg.qr((values[1 : j + 1] - means[1:, None]).T, mode="r"))
        stand_in = np.zeros(len(values))
        stand_in[1:j] = np.maximum(lsq_linear(centred[:, :-1], centred[:, -1], (0, np.inf), "bvls").x, 0)
        stand_in[0] = means[j] - stand_in[1:j] @ means[1:j]
        found.append(cascade.without_unit(i, stand_in))
    descent.work += 600 * cascade.size
    return sorted(found, key=lambda smaller: float(np.var(descent.errors(smaller))))[:count]
