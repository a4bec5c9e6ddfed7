"""Gadgets, lemmas, and the rules that apply them to a certificate. None is trusted: a mistake here fails a check."""
