"""The rules of inference, one to a file."""
