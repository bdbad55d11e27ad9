"""Turns a reading of the noise into a network's setting."""
