"""One folder for each kind of claim, and what they share: reading a problem, and issuing and checking a certificate."""
