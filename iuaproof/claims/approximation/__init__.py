"""The claim that a network δ-interval approximates a function (Definition 3.6)."""
