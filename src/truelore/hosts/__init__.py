"""The doors through which coding agents come."""
