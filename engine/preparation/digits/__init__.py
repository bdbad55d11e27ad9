"""Finds handwritten digits in a frame and redraws them in the style of MNIST."""
