"""The claim that bounds are within δ of a function's range (Definition 5.7). It has no network."""
