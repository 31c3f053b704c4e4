"""The one route by which data reaches this machine: pinned by hash, cached, and mirrorable."""

import os
from pathlib import Path
from typing import NamedTuple

ORIGIN = "https://raw.githubusercontent.com"
TIMEOUT = (3, 15)  # seconds to connect, and of silence after that


class DataUnavailable(OSError):
    """A file is not in the cache and could not be fetched. The message says what to do."""


class Source(NamedTuple):
    path: str  # OWNER/REPOSITORY/COMMIT/FILE, the same under the origin, a mirror and the cache
    sha256: str


def fetch(source: Source) -> Path:
    """The verified file in the cache, downloaded first if need be.

    The environment may set DGPLAB_CACHE (a folder), DGPLAB_MIRROR (an address to use in place of
    the origin) and DGPLAB_OFFLINE=1 (use the cache only).
    """
    import pooch  # with `requests`, too slow to import for those who never download

    cache = Path(os.environ.get("DGPLAB_CACHE") or pooch.os_cache("dgplab")).expanduser()
    file = cache.absolute() / source.path
    if file.is_file() and pooch.file_hash(str(file)) == source.sha256:
        return file
    if os.environ.get("DGPLAB_OFFLINE", "").lower() not in ("", "0", "false", "no"):
        raise _unavailable(source, file, "DGPLAB_OFFLINE is set")

    url = f"{(os.environ.get('DGPLAB_MIRROR') or ORIGIN).rstrip('/')}/{source.path}"
    logger = pooch.get_logger()  # it writes to stderr, which notebooks paint red
    was_disabled, logger.disabled = logger.disabled, True
    try:
        downloader = pooch.HTTPDownloader(timeout=TIMEOUT)
        pooch.retrieve(url, source.sha256, file.name, file.parent, downloader=downloader)
    except (OSError, ValueError) as error:
        raise _unavailable(source, file, _cause(error, url)) from error
    finally:
        logger.disabled = was_disabled
    return file


def _cause(error: Exception, url: str) -> str:
    from requests import RequestException

    if isinstance(error, RequestException):
        answer = type(error).__name__ if error.response is None else error.response.status_code
        return f"{url} could not be fetched ({answer})"
    if isinstance(error, ValueError):
        return f"{url} gave a different file from the one expected"
    return f"the cache cannot be written ({error}; DGPLAB_CACHE chooses another folder)"


def _unavailable(source: Source, file: Path, cause: str) -> DataUnavailable:
    state = "The cached copy of {} is damaged" if file.is_file() else "{} is not in the cache"
    return DataUnavailable(
        f"{state.format(file.name)}, and {cause}.\n"
        f"On any machine with a network, fetch\n    {ORIGIN}/{source.path}\n"
        f"and put it here, as\n    {file}\n"
        "Or set DGPLAB_MIRROR to the address of a mirror."
    )
