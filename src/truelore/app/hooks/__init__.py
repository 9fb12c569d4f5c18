"""What a coding agent is told at each event of its conversation."""
