"""Turns pixels into a reading of their noise."""
