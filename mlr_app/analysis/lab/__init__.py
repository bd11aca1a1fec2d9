"""How a solver gets there: its runs, the views of them, advice, and races between solvers."""
