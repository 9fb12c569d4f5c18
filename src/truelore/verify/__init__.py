"""Claims in documents, weighed against the code and its history."""
