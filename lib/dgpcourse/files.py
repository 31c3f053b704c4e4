"""Writing a learner's files."""

import uuid
from pathlib import Path


def write_whole(path: Path, content: bytes, mode: int = 0o666) -> None:
    """All or nothing: half a file would later pass for the learner's work."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.touch(mode)
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
