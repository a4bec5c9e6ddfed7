"""The lemma library. Sums over axes, boxes and slices are inductions, so its size is fixed.

z3 proves each base case and step; the induction principle that joins them is the kernel's.
"""
