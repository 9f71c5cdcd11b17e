"""The microphone in the window: recording, live views and enrolling by voice."""

from twovox.gui.live.controller import Live

__all__ = ["Live"]
