"""The trusted checker. It imports nothing else of iuaproof; `check.py` is the place to start reading."""
