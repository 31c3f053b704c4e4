"""`dgpcourse start`: a learner's own copy of the notebooks, kept up to date around their work."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from dgpcourse.files import write_whole

FOLDERS = ("course", "exercises", "solutions")
# Past 10 MiB, Jupyter drops an upload in silence, before a lesson can say that it is too big.
MESSAGE_BYTES = 200_000_000
# As key=value, the number would arrive as text.
LARGE_UPLOADS = f"--ServerApp.tornado_settings={{'websocket_max_message_size': {MESSAGE_BYTES}}}"
FIRST_PAGE = "/lab/tree/course/00_start_here.ipynb"
RECORD = ".dgpcourse.json"
FORMAT = 1

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the notebooks. An editable installation reads those of its checkout.
ORIGINALS = _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parents[1]


class Edition(NamedTuple):
    """Hashes of a notebook as we gave it out."""

    file: str  # while their copy matches this, the learner has not worked in it
    text: str  # of the cells alone: new outputs are no reason to hand out a second copy

    @classmethod
    def of(cls, notebook: bytes) -> Edition:
        cells = ["".join(cell["source"]) for cell in json.loads(notebook)["cells"]]
        return cls(_hash(notebook), _hash(json.dumps(cells).encode()))


def notebooks_in(root: Path) -> list[str]:
    """Names such as "course/00_start_here.ipynb"."""
    names = [f"{name}/{path.name}" for name in FOLDERS for path in sorted(root.glob(f"{name}/*"))]
    if not (ours := [name for name in names if re.fullmatch(r"\w+/\d\d_\w+\.ipynb", name)]):
        raise ValueError(f"The notebooks are missing from {root}. Install dgplab again.")
    return ours


def lay_out(folder: Path, originals: Path = ORIGINALS, *, restore: bool = False) -> list[str]:
    """Bring `folder` up to date, and return what to tell the learner."""
    if folder == originals:
        return [f"The course is in {folder}."]
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a folder for the course.")
    given = _read_record(folder / RECORD)
    first_time, news, missing = not given, [], []
    for name in notebooks_in(originals):
        ours, theirs, before = (originals / name).read_bytes(), folder / name, given.get(name)
        now = Edition.of(ours)
        if not os.path.lexists(theirs):
            if before and not restore:
                missing.append(name)
                continue
            write_whole(theirs, ours)
            if not first_time:
                news.append(f"{name} {'is back' if before else 'is new'}.")
        elif now != before and not _holds(theirs, now):
            changed = before is None or before.text != now.text
            if before and _holds(theirs, before):
                write_whole(theirs, ours)
                news += [f"{name} has changed, and is now up to date."] if changed else []
            elif changed:
                copy = next(p for p in _beside(theirs) if not os.path.lexists(p) or _holds(p, now))
                write_whole(copy, ours)
                news.append(
                    f"{name} {'has changed' if before else 'was here already'}. Yours is as you "
                    f"left it; the new copy is {copy.relative_to(folder).as_posix()}."
                )
        given[name] = now
    write_whole(
        folder / RECORD, json.dumps({"format": FORMAT, "notebooks": given}, indent=1).encode()
    )

    if not first_time and not news:
        news.append("No lesson has changed.")
    if missing:
        some = ", ".join(missing[:3]) + (f" and {len(missing) - 3} more" if missing[3:] else "")
        news.append(f"Deleted or renamed: {some}. For fresh copies, add --restore.")
    return [f"The course is in {folder}.", *news]


def launch(folder: Path, options: Sequence[str] = ()) -> None:
    """Serve `folder` at lesson 00, until JupyterLab is shut down."""
    from jupyterlab.labapp import LabApp

    settings = [
        f"--LabApp.default_url={FIRST_PAGE}",
        "--MappingKernelManager.transport_encryption=auto",
        LARGE_UPLOADS,
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container
        settings.append("--allow-root")
    os.chdir(folder)
    LabApp.launch_instance([*settings, *options])


def _read_record(path: Path) -> dict[str, Edition]:
    if not path.exists():
        return {}
    try:
        record = json.loads(path.read_bytes())
        if record["format"] <= FORMAT:
            return {name: Edition(*hashes) for name, hashes in record["notebooks"].items()}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(
            f"{path} is damaged. Delete it, and start again: your notebooks will be kept."
        ) from error
    raise ValueError(f"{path} was written by a newer dgplab. Upgrade dgplab to use this folder.")


def _beside(path: Path) -> Iterator[Path]:
    """Names for a new copy, in the same folder so that its links work."""
    return (path.with_suffix(f".new{n if n > 1 else ''}.ipynb") for n in count(1))


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _holds(path: Path, edition: Edition) -> bool:
    return path.is_file() and _hash(path.read_bytes()) == edition.file
