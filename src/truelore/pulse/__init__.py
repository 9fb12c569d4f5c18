"""The pulse: garden a knowledge base and its policies."""
