"""What a learner has done, kept between kernels, and carried between machines in one file.

Each record is a file of its own, so notebooks that are open at once cannot undo each other.

    exercise.<lesson>.<name>   {"right": true}
    quiz.<lesson>.<name>       {"right": bool, "chosen": [text, ...]}
    card.<family>.<topic>      {"right": bool, "true": [text, ...]}
"""

import json
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_data_dir

from dgpcourse.files import write_whole

FOLDER_VARIABLE = "DGPCOURSE_PROGRESS"
FORMAT = 1
MAX_BYTES = 1_000_000

_LISTS_OF_TEXT = {"exercise": set(), "quiz": {"chosen"}, "card": {"true"}}
_NAME = re.compile(rf"({'|'.join(_LISTS_OF_TEXT)})(\.\w{{1,80}}){{2}}", re.ASCII)
_LESSON = re.compile(r"dgpcourse\.lessons\.(\w+)")


def records_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or Path(jupyter_data_dir(), "dgpcourse"))


def remember(name: str, value: Any) -> None:
    record = json.dumps({"format": FORMAT, "value": value}).encode()
    write_whole(records_folder() / f"{name}.json", record, mode=0o600)


def recall(name: str) -> Any:
    """The value that was last remembered under `name`, or None."""
    path = records_folder() / f"{name}.json"
    if not path.exists():
        return None
    try:
        record = json.loads(path.read_bytes())
        newer, value = record["format"] > FORMAT, record["value"]
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(path) from error
    if newer:
        raise ValueError(f"{path} was written by a newer dgplab. Upgrade dgplab to read it.")
    return value


def records() -> tuple[dict[str, Any], list[str]]:
    """Every record that can be read, by name, and a complaint for each that cannot."""
    found, complaints = {}, []
    for path in sorted(records_folder().glob("*.json")):
        if _NAME.fullmatch(path.stem):
            try:
                if not _in_shape(path.stem, value := recall(path.stem)):
                    raise _damaged(path)
                found[path.stem] = value
            except (ValueError, OSError) as error:
                complaints.append(str(error))
    return found, complaints


def lesson_of(tool: object) -> str | None:
    """The lesson whose `quiz` or `check` this is. A learner's own belongs to none."""
    for name, module in sys.modules.copy().items():
        if (match := _LESSON.fullmatch(name)) and any(tool is x for x in vars(module).values()):
            return match[1]
    return None


def remember_pass(checker: object, exercise: str) -> None:
    """Running the worked solutions passes nothing, and a full disk never spoils a verdict."""
    if (lesson := lesson_of(checker)) and Path.cwd().name != "solutions":
        try:
            remember(f"exercise.{lesson}.{exercise}", {"right": True})
        except OSError as error:
            print(f"Your progress could not be saved: {error}")


def pack(found: Mapping[str, Any]) -> bytes:
    return json.dumps({"format": FORMAT, "dgpcourse_progress": found}, indent=1).encode()


def unpack(data: bytes) -> dict[str, Any]:
    """The records in a file that `pack` made. One that is out of shape condemns the file."""
    if len(data) > MAX_BYTES:
        raise ValueError("That file is far too large to be a progress file.")
    try:
        file = json.loads(data)
        newer, found = file["format"] > FORMAT, dict(file["dgpcourse_progress"])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ValueError("That is not a progress file, or it has been cut short.") from error
    if newer:
        raise ValueError("That file was written by a newer dgplab. Upgrade dgplab to read it.")
    for name, value in found.items():
        if not _in_shape(str(name), value):
            raise ValueError(f"That file is damaged, at the record {name!r:.100}.")
    return found


def merge(found: Mapping[str, Any]) -> int:
    """Add what is missing, and right answers in place of wrong ones. Returns how many."""
    here, _ = records()
    news = [n for n in found if n not in here or found[n]["right"] > here[n]["right"]]
    for name in news:
        recall(name)  # which raises, before anything is written, rather than let one be replaced
    for name in news:
        remember(name, found[name])
    return len(news)


def _damaged(path: Path) -> ValueError:
    return ValueError(f"{path} is damaged. Delete it, and answer again.")


def _in_shape(name: str, value: Any) -> bool:
    if not (match := _NAME.fullmatch(name)) or not isinstance(value, dict):
        return False
    lists = _LISTS_OF_TEXT[match[1]]
    return (
        set(value) == {"right", *lists}
        and isinstance(value["right"], bool)
        and all(isinstance(value[field], list) for field in lists)
        and all(isinstance(text, str) for field in lists for text in value[field])
    )
