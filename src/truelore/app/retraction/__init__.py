"""Retraction: a tombstone, and the text removed from everywhere that it went."""
