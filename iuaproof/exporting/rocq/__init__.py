"""A certificate as a theorem that Rocq checks. Nothing here is trusted but the text of the statement."""
