"""The installed package's `__init__`: importing it makes `core` and `dashboard` importable."""

import sys
from pathlib import Path

_FOLDER = Path(__file__).parent
if (_FOLDER / "core").is_dir():  # an editable install has the checkout on the path already
    sys.path.insert(0, str(_FOLDER))


def main() -> None:
    from core.cli import main as run

    run()
