"""A script: an SPSS file on standard input becomes Parquet on standard output.

pyreadstat can crash on a damaged file, so it runs here, in a process of its own.
"""

import io
import sys

import pyreadstat

if __name__ == "__main__":
    data, limit = sys.stdin.buffer.read(), int(sys.argv[1])
    columns = len(pyreadstat.read_sav(io.BytesIO(data), metadataonly=True)[1].column_names)
    rows = limit // (2 * columns) + 1  # which is enough to be refused
    frame, _ = pyreadstat.read_sav(io.BytesIO(data), apply_value_formats=True, row_limit=rows)
    for name, column in frame.select_dtypes("category").items():
        frame[name] = column.astype("str")  # only some of its values may have labels
    sys.stdout.buffer.write(frame.to_parquet())
