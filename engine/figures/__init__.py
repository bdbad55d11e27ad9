"""Figures: their numbers, and their drawing."""
