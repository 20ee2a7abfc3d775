"""The skeleton, clips and their files. NumPy only."""
