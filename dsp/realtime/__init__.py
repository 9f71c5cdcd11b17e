"""Sound devices: capture, recording and playback."""
