"""Text-to-motion diffusion networks, behind one interface."""
