"""ONNX networks, read and written. Importing `onnx` is slow, so only code that meets such a file imports these."""
