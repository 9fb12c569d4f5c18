"""From notes to a knowledge base, and to a few lines in the agent's instructions."""
