"""The audience view: what a lecture hall sees."""
