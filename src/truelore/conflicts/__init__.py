"""Statements that disagree."""
