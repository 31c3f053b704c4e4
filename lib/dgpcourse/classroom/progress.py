"""What a learner has done, kept between kernels.

Each record is a file of its own, so notebooks that are open at once cannot undo each other.
"""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_data_dir

FOLDER_VARIABLE = "DGPCOURSE_PROGRESS"
FORMAT = 1


def _path(name: str) -> Path:
    folder = os.environ.get(FOLDER_VARIABLE) or Path(jupyter_data_dir(), "dgpcourse")
    return Path(folder, f"{name}.json")


def remember(name: str, value: Any) -> None:
    path = _path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, suffix=".part", delete=False) as draft:
        json.dump({"format": FORMAT, "value": value}, draft)
    os.replace(draft.name, path)


def recall(name: str) -> Any:
    """The value that was last remembered under `name`, or None."""
    path = _path(name)
    if not path.exists():
        return None
    try:
        record = json.loads(path.read_bytes())
        version, value = record["format"], record["value"]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged. Delete it, and answer again.") from error
    if version > FORMAT:
        raise ValueError(f"{path} was written by a newer dgplab. Upgrade dgplab to read it.")
    return value
