"""Proposals wait here for a person: one inbox, and accepting, rejecting and undoing."""
