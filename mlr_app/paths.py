"""Where the dashboard's own files are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel carries app.py, pages/ and data/ inside the package; a checkout has them beside it.
HOME = _PACKAGE / "home" if (_PACKAGE / "home").is_dir() else _PACKAGE.parent
