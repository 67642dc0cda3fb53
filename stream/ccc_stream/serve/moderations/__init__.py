"""OpenAI's moderation protocol, answered by our own model and policy."""
