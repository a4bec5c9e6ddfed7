"""The claim that a Boolean formula's network is on one side of a gap (Propositions 6.7 and B.5)."""
