"""The window. It shows what the engine computes."""
