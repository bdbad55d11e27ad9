"""The kinds of noise, their injector, and the conditions that methods are tested in."""
