"""The sampler process and the way to it."""
