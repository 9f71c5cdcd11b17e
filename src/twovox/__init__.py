"""See and name who is speaking: ``from twovox import dsp, models``."""
