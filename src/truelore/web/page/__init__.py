"""The review page, and the same health view as one file."""
