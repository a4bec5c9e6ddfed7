"""Untrusted floating-point search, shared by the constructions and the confirmation. The kernel rechecks it."""
