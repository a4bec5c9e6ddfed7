"""Tests a built network against f with no use of the lemmas: the search over boxes, and mpmath."""
