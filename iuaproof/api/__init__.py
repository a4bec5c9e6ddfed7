"""The public functions, one to a file. `import iuaproof` offers them all."""
