"""Plots as plain data, and their export."""
