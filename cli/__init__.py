"""The commands. They import the engine only when they run, so that `--help` is instant."""
