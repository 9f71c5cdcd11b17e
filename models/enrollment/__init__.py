"""Adding speakers to a library."""
