"""Margins, admissible intervals, counterexamples, sweeps and the paper's errata."""
