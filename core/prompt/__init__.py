"""What a user asks for, and the actions in a sentence."""
