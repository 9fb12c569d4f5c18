"""Judgement: what is worth keeping, and what says the same. A judge proposes; code verifies."""
