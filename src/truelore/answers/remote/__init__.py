"""A shared server's release, as its client sees it, and what the two ends agree on."""
