"""Chooses parameters and searches for each construction. Nothing here is trusted."""
