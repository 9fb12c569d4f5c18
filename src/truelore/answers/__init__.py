"""Ranked passages with verdicts."""
