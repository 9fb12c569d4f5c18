"""Passages, the store that holds them, and their ranking."""
