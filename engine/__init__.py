"""Everything that computes. Never imports Qt, `gui` or `cli`."""
