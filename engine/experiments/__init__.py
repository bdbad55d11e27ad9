"""A user's own experiments: what they are, how they run, their figure, and their files."""
