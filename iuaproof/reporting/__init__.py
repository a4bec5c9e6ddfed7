"""Proof documents: a check, the lemma library or any other result becomes one `present.document.Document`."""
