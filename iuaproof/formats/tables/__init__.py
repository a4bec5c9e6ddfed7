"""CSV files: lookup tables, and labelled points."""
