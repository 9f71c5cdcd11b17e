"""The two papers' methods and their baseline, as published."""
