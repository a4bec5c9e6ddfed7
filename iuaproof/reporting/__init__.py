"""Proof documents: a result becomes one `model.Document`, which `writers` turn into each format. Not trusted."""
