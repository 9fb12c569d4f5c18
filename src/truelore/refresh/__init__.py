"""Approved sources become a gated, reversible release."""
