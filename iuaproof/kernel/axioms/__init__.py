"""The axioms. Each checks something in rigorous arithmetic, and gives a fact that `predicates` states in a line.

The axioms of inputs and of forms are `facts.Proof.start` and `lemma.meaning`.
"""
