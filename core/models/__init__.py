"""The text encoder, the backbone and the adapter."""
