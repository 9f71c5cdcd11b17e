"""The window: one widget-free document, thin views of it, and workers."""

from twovox.gui.render import render_png
from twovox.gui.shell.app import run

__all__ = ["render_png", "run"]
