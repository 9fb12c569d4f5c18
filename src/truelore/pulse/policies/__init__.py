"""Policies: when each applies, and whether it is still sound. They are never edited."""
