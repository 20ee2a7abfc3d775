"""The `motion-adapter` commands."""
