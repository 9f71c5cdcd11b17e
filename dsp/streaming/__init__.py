"""The parts that make an analysis independent of block size."""
