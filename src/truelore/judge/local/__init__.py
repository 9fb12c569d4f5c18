"""The built-in judge: rules, and small models over a local embedding."""
