"""Wire truelore into coding agents, take it out again, and say why it does not run."""
