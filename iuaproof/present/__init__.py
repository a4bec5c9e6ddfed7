"""Results and documents, and how they look on a terminal, in a notebook or in a file."""
