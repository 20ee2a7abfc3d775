"""From actions to one composed clip."""
