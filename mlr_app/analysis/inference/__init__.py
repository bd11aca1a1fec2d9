"""Design + Solver -> Result, and the textbook statistics of it."""
