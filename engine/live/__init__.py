"""The running demo, without its window."""
