"""Learns one camera's noise, tunes a model for it, and says whether that helped."""
