"""The controls on the left."""
