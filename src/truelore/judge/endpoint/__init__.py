"""A language model behind an OpenAI-compatible or Anthropic endpoint, as the judge."""
