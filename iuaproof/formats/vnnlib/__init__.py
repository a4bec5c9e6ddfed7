"""VNN-LIB: domains are read from it, and properties are written in it."""
