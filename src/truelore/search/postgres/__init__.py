"""The shared corpus, in PostgreSQL with pgvector. Each company has a schema of its own."""
