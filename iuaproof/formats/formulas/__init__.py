"""Writing the text of a formula, which is what every reader of a function ends in."""
