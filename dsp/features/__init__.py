"""What is measured of each frame, besides its pitch."""
