"""Reads and writes model folders, and downloads pretrained networks."""
