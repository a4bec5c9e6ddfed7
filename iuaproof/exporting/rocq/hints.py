"""First steps for the lemmas that the tactic `arithmetic` cannot prove alone, or only slowly.

Mostly they supply products of hypotheses, after which the rest is linear. They name a lemma's own variables.
"""

from ...kernel.lemma import Lemma
from ...proofs.lemmas import affine, clamp, grid, leaf, step, summation, tree

_WEIGHT = "pose proof (bounds_ordered B Y_{0}). factor (real W_{0})."
_WIDTH = "factor (real x2 - real x1)."
_SPLIT = """pose proof (bounds_ordered B Y_1). pose proof (bounds_ordered B Y_2).
        assert (1 <= real W_1 /\\ 1 <= real W_2) by (apply proj1 in given_0, given_1; lra).
        assert (0 <= real θ <= real W_2 * real θ) by nra.
        pose proof (signal_times (real W_2) (real θ) (bounds B S_c) ltac:(lra) (proj1 given_2))."""

HINTS: dict[Lemma, str] = {
    summation.SUM_STEP: "assert (0 <= real τ * real θ) by nra.",
    summation.LEAK: "assert (0 <= real τ * real θ) by nra. factor (real τ * real θ).",
    step.TAILS: """
        rewrite (Rmax_left (real p)) in built_0 by lra. unfold t_lo, t_hi in *. factor (real scale).
        pose proof (squashed_rises 1 (real D) (low B Z - real p)).
        pose proof (squashed_rises 1 (high B Z + real p) (0 - real D)).""",
    grid.SIDE: """
        pose proof (fun i x => in_units (real ε) (real h) (real x0) i x ltac:(lra) ltac:(lra)) as K.
        pose proof (proj1 (K (real i_a) (low B X))). pose proof (proj2 (K (real i_a - 1) (high B X))).
        pose proof (proj2 (K (real i_b) (high B X))). pose proof (proj1 (K (real i_b + 1) (low B X))). clear K.
        assert (0 < real ε / real h) by (apply Rdiv_lt_0_compat; lra).
        assert (real i_a * real ε <= real i_b * real ε) by nra.""",
    tree.FIRE: "factor (real θ).",
    tree.CONJOIN: _WEIGHT.format(1),
    tree.DISJOIN: _WEIGHT.format(2),
    tree.SPLIT: f"""
        {_SPLIT}
        assert (2 * real W_2 * real θ <= real W_max * real θ) by nra.
        pose proof (signal_times (real W_1) (real θ) (bounds B G_0) ltac:(lra) ltac:(lra)).
        pose proof (signal_times (real W_1) (real θ) (bounds B G_1) ltac:(lra) ltac:(lra)).""",
    tree.RECTIFIED: f"""
        {_SPLIT}
        rewrite (Rmax_left (1/4)) in * by lra. assert (0 <= real W_1 * real θ <= real W_1 * real W_2 * real θ) by nra.
        factor (real W_1).""",
    clamp.SCALE: """
        assert (K : forall z, 1 / (real x2 - real x1) * z * (real x2 - real x1) = z) by (intro; field; lra).
        pose proof (K (low B X - real x1)). pose proof (K (high B X - real x1)). clear K.""",
    clamp.STRETCH: f"""
        {_WIDTH} assert (0 <= real γ) by nra.
        pose proof (stretched_clamp (real x1) (real x2) (low B Z - real p) ltac:(lra)).
        pose proof (stretched_clamp (real x1) (real x2) (high B Z + real p) ltac:(lra)).
        pose proof (clamp_follows (real x1) (real x2) (real γ)) as K.
        pose proof (K (low B X) (real x1 + (low B Z - real p) * (real x2 - real x1)) ltac:(lra) ltac:(lra)).
        pose proof (K (real x1 + (high B Z + real p) * (real x2 - real x1)) (high B X) ltac:(lra) ltac:(lra)).
        clear K.""",
    clamp.SETTLE: _WIDTH,
    clamp.RISING: "factor (real w).",
    clamp.FALLING: "factor (- real w).",
    affine.AXIS: """
        pose proof (bounds_ordered B X).
        rewrite (Rmax_left (low B X)), (Rmax_left (high B X)) in * by lra.
        rewrite (Rmin_left (low B X)), (Rmin_left (high B X)) in * by lra.
        cbn [bounds plus times lo hi].""",
    leaf.CURVE: """
        rewrite Rmax_left in built_0 by lra. pose proof (Rinv_0_lt_compat (real ρ) ltac:(lra)). factor (/ real ρ).""",
}
