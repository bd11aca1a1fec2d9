"""Every limit on input. Each is checked before the memory or time it guards is spent."""

MEGABYTE = 1024 * 1024

FILE_BYTES = 200 * MEGABYTE
UNPACKED_WORKBOOK_BYTES = 500 * MEGABYTE
WORKBOOK_CELLS = 20_000_000
COLUMNS = 2_000
TERMS = 1_000
DESIGN_CELLS = 250_000_000  # rows times terms: 2 GB of numbers
LEVELS = 500
DEGREE = 15
ITERATIONS = 100_000
MODEL_FILE_BYTES = 64 * MEGABYTE
