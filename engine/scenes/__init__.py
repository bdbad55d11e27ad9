"""The window's state as one value, and its files."""
