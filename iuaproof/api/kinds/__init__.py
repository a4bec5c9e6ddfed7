"""One module for each kind of claim, named after it; see `claims.Kind`."""
