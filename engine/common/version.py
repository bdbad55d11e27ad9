"""The program's version."""

from importlib.metadata import version


def program_version() -> str:
    """The installed version, such as 0.2.0."""
    return version("biasswitch")
