"""Documents, edits, git, config and findings: what every other package builds on."""
