"""Answers and accuracy, with intervals."""
