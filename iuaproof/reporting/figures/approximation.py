"""A network against the function that it approximates."""

import numpy as np

from ...api.results import shortened
from ...confirm.worst import ranges, worst_boxes
from ...kernel.evidence import as_interval
from ...kernel.interval import Interval, columns
from ...kernel.network import Network
from ...kernel.numbers import nearest
from ...kernel.rule import Goal
from ...search.defined import single_outputs
from ...search.floats import network_bounds
from ..canvas import BLUE, GREY, ORANGE, PALE, legend, panel
from ..model import Block, Figure, Picture, Table
from .sections import OUTPUTS, Sampler, Section, drawable, function_of, network_of, section_of

_BOXES = 6


def _curves(line: Section, f: Sampler, net: Sampler | None, delta: float, gap: bool) -> list[Picture]:
    """For each output, f in its band; with `gap`, also N − f, which shows what a narrow band hides."""
    (x,), exact, pictures = line.ticks(f.budget), line.sample(f)[:OUTPUTS], []
    budget = min(f.budget, net.budget // 4 if len(line.names) > 1 else net.budget) if net else 0
    (coarse,), found = line.ticks(budget), line.sample(net, budget) if net else None
    for output, y in enumerate(exact):
        label = f"output {output}" if len(exact) > 1 else ""
        picture, axes = line.panel("f in its δ band, and the network", label)
        axes.fill_between(x, y - delta, y + delta, color=PALE, label="f ± δ")
        axes.plot(x, y, "--", color=BLUE, label="f", zorder=3)
        pictures.append(picture)
        if found is not None:
            axes.plot(coarse, found[output], color=ORANGE, label="network N")
        legend(axes)
        if found is not None and gap:
            picture, axes = line.panel("The network's error against ±δ", label)
            axes.axhspan(-delta, delta, color=PALE, label="±δ")
            axes.plot(coarse, found[output] - line.sample(f, budget)[output], color=ORANGE, label="N − f", lw=0.9)
            legend(axes)
            pictures.append(picture)
    return pictures


def _maps(plane: Section, f: Sampler, net: Sampler | None, delta: float) -> list[Picture]:
    exact = plane.sample(f)
    label, scale = ", output 0" * (len(exact) > 1), {"vmin": np.nanmin(exact[0]), "vmax": np.nanmax(exact[0])}
    pictures = [plane.map(f"f{label}", exact[0], **scale)[0]]
    if net:
        budget = min(f.budget, net.budget)
        found = plane.sample(net, budget)[0]
        error = drawable((found - plane.sample(f, budget)[0]) / delta)
        reach = max(1, np.nanmax(np.abs(error)))
        pictures += [plane.map(f"network N{label}", found, **scale)[0]]
        pictures += [plane.map(f"(N − f)/δ{label}", error, cmap="PuOr_r", vmin=-reach, vmax=reach)[0]]
    return pictures


def overview(goal: Goal, network: Network | None) -> list[Block]:
    f, net, delta = function_of(goal), network_of(network) if network else None, float(drawable(nearest(goal.delta)))
    section, wide = section_of(goal.domain, f)
    outputs = len(goal.graph.outputs)
    caption = "f with the band of ±δ around it" + ", and the network's values" * bool(net)
    some = f" The first {OUTPUTS} of {outputs:,} outputs are drawn." * (outputs > OUTPUTS)
    if len(wide) == 1:
        return [Figure("function", _curves(section, f, net, delta, True), f"{caption}{section.rest}.{some}")]
    lines = [section.along(axis) for axis in wide[: 3 if len(wide) > 2 and outputs == 1 else 1]]
    curves = [picture for line in lines for picture in _curves(line, f, net, delta, False)]
    places = "; ".join(f"along {line.names[line.free[0]]}{line.rest}" for line in lines)
    maps = f"Maps of f{', of the network and of its error' * bool(net)}{section.rest}."
    return [Figure("function", [*_maps(section, f, net, delta), *curves], f"{maps} Then {caption}: {places}.{some}")]


def _distinct(boxes: Interval, whole: Interval) -> Interval:
    """The search closes in on a few places, so most of its boxes are near copies."""
    ends, near = np.vstack([boxes.lo, boxes.hi]), np.tile(whole.hi - whole.lo, (2, 1)) / 500
    kept: list[int] = []
    for i in range(ends.shape[1]):
        if not (np.abs(ends[:, kept] - ends[:, [i]]) <= near).all(axis=0).any():
            kept.append(i)
    return boxes[:, np.array(kept[:_BOXES])]


def _box_text(names: tuple[str, ...], box: Interval) -> str:
    sides = (
        f"{name}={a:.5g}" + f":{b:.5g}" * (a < b)
        for name, a, b in zip(names, box.lo.tolist(), box.hi.tolist(), strict=True)
    )
    return shortened(", ".join(sides), 70)


def worst(goal: Goal, network: Network) -> list[Block]:
    delta, whole = float(drawable(nearest(goal.delta))), as_interval([goal.box]).in_doubles()
    functions = single_outputs(goal.graph)[:OUTPUTS]
    searches = [worst_boxes(f, goal.box, delta, network, i, 0.5 / len(functions)) for i, f in enumerate(functions)]
    output = max(range(len(functions)), key=lambda i: searches[i].errors[0])
    boxes = columns([_distinct(searches[output].boxes, whole), whole])
    bounds, found = network_bounds(network, boxes)[output], ranges(functions[output], boxes, delta / 1000, 2000).inner
    low, high, lower, upper = map(drawable, (found.lo, found.hi, bounds.lo, bounds.hi))
    labels, x = [*map(str, range(1, len(low))), "all"], np.arange(len(low))

    first, axes = panel("The network's bounds beside f's range on each box", "box")
    axes.bar(x, high - low + 2 * delta, 0.7, drawable(low - delta), color=PALE, label="f ± δ")
    axes.use_sticky_edges = False
    for shift, ends, colour, marker, label in (
        (-0.15, (low, high), BLUE, "_", "f"),
        (0.15, (lower, upper), ORANGE, ".", "network"),
    ):
        axes.vlines(x + shift, *ends, color=colour)
        axes.plot(np.tile(x + shift, 2), np.concatenate(ends), marker, color=colour, label=label, mew=1.5)
    second, errors = panel("How far each bound is from the end of f's range", "box", "bound − end of f's range, in δ")
    errors.axhspan(-1, 1, color=PALE)
    errors.axhline(0, color=GREY, lw=0.6)
    errors.plot(x, drawable((lower - low) / delta), "v", color=BLUE, label="lower", fillstyle="none", ms=8)
    errors.plot(x, drawable((upper - high) / delta), "^", color=ORANGE, label="upper", ms=5)
    for plot in (axes, errors):
        plot.set_xticks(x, labels)
        legend(plot)

    digits = int(np.clip(np.nan_to_num(np.log10(np.nanmax(np.abs([low, high])) / delta)) + 4, 4, 16))
    rows = [
        (
            label,
            "the domain" if label == "all" else _box_text(goal.names, boxes[:, i]),
            *(f"[{a[i]:.{digits}g}, {b[i]:.{digits}g}]" for a, b in ((low, high), (lower, upper))),
            f"{max(abs(lower[i] - low[i]), abs(upper[i] - high[i])) / delta:.3f}",
        )
        for i, label in enumerate(labels)
    ]
    caption = (
        f"The worst boxes among {searches[output].tried:,} that a search tried"
        f"{f' for output {output}' * (len(goal.graph.outputs) > 1)}, and the whole domain. Many are single points. "
        "The claim is that the network's bounds stay in the shaded band."
    )
    return [
        Figure("worst", [first, second], caption),
        Table(("Box", "Where", "Range of f", "Network", "Error/δ"), rows),
    ]
