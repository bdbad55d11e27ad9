"""Trains the digit finder on staged scenes. It never sees a real photo of handwriting."""
