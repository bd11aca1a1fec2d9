"""Runs the benchmarks that need no outside data, and prints their tables: `make bench`."""

import subprocess
import sys

BENCHMARKS = ["engine", "reading", "analysis", "command", "browser", "pages", "classroom"]

for name in sys.argv[1:] or BENCHMARKS:  # a process each, so that none inherits another's memory
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
