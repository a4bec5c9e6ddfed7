"""A proved certificate for other tools: its network, its lemmas, and questions that it answers."""
