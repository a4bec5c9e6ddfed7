"""The constructions of a network that approximates a function, and their parameters. Nothing here is trusted."""
