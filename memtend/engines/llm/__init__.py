"""The engine that asks a chat model through an OpenAI-compatible endpoint."""
