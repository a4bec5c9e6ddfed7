"""The claim that a classifier is provably robust at labelled points (Section 7)."""
