"""Writing the site into a folder without harming anything else in it."""

from collections.abc import Mapping
from pathlib import Path

MANIFEST = ".dgplab-site"  # the files that the last build wrote, one to a line


def files_of_last_build(target: Path) -> set[str]:
    """Refuses a target that holds anything but is not a site."""
    if (target / MANIFEST).is_file():
        return set((target / MANIFEST).read_text(encoding="utf-8").splitlines())
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise ValueError(f"{target} exists, and is not a site. Name a new or an empty folder.")
    return set()


def write(target: Path, files: Mapping[str, bytes]) -> None:
    """Replace the last build. Whatever has been added beside it, such as `.git`, stays."""
    ours = files_of_last_build(target)
    for name in sorted({*ours, *files}):
        path = target / name
        if not path.resolve().is_relative_to(target.resolve()):
            raise ValueError(f"{path} leads out of {target}, so nothing was written.")
        if name not in ours and path.exists():
            raise ValueError(f"{path} is not the site's, and would be overwritten. Move it first.")

    def claim(names: set[str]) -> None:
        (target / MANIFEST).write_text("\n".join(sorted(names)), encoding="utf-8")

    target.mkdir(parents=True, exist_ok=True)
    claim({*ours, *files})  # first, so that an interrupted build can be run again
    for name, content in files.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes(content)
    for name in ours - set(files):
        (target / name).unlink(missing_ok=True)
    claim(set(files))
