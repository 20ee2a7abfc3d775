"""Captioned motion, in each layout that training reads."""
