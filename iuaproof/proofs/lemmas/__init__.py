"""The lemma library.

A lemma whose conclusion is a fact is applied to the nodes of a network, once for each, so a sum or a tree needs no
induction. The others are used by those, and z3 checks that too.
"""
