"""Every limit on input. Each is checked before the memory or time it guards is spent."""

MEGABYTE = 1024 * 1024

UPLOAD_BYTES = 200 * MEGABYTE
LOCAL_FILE_BYTES = 2048 * MEGABYTE  # for the command and Python, which are given a path
WHOLE_FILE_BYTES = 32 * MEGABYTE  # of a larger file, only the columns that a model names are read
ENCODING_BYTES = 8 * MEGABYTE  # from which the encoding of a text is detected
LINE_BYTES = 4 * MEGABYTE
RAGGED_ROWS = 1_000_000
UNPACKED_WORKBOOK_BYTES = 500 * MEGABYTE
WORKBOOK_CELLS = 20_000_000
WORKBOOK_SECONDS = 120
COLUMNS = 2_000
SHEET_COLUMNS = 16_384  # counting the empty ones
TERMS = 1_000
DESIGN_CELLS = 250_000_000  # rows times terms: 2 GB of numbers
LEVELS = 500
DEGREE = 15
ITERATIONS = 100_000
SANDBOX_ROWS = 300
CHECKED_COEFFICIENTS = 100  # of a run that a student pastes
CHECKED_CHARACTERS = 100_000  # of that text: the rest is not read
SCRIPT_CELLS = 1_000_000  # rows times terms, in a NumPy script
EXPORTED_RESIDUALS = 100_000  # in a workbook: a tenth of Excel's rows, and a few seconds to write
MODEL_FILE_BYTES = 64 * MEGABYTE
PROJECT_CHOICES_BYTES = 16 * MEGABYTE
UNDO_STEPS = 100
UNDO_BYTES = 200 * MEGABYTE  # of the files that only an undo would bring back
