"""The entry point that pyproject.toml names."""

from dgpcourse.commands.cli import main

__all__ = ["main"]
