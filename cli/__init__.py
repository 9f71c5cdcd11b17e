"""The ``twovox`` command: argument parsing and printing."""

from twovox.cli.app import main

__all__ = ["main"]
