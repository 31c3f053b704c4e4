"""How a long computation behaves: its progress bar and its threads."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache

from joblib import cpu_count
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

MOST_THREADS = 4  # each holds working memory of its own


def progress_bar(description: str, total: int | None, show: bool) -> tqdm:
    """A bar that appears after one second and clears itself. Notebooks paint stderr red."""
    silence = {} if show else {"disable": True}  # left unset, TQDM_DISABLE=1 silences it too
    return tqdm(desc=description, total=total, delay=1, leave=False, file=sys.stdout, **silence)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


class _SharedLimit:
    """The BLAS limit is process-wide, so the last Python thread to leave must lift it."""

    lock = threading.Lock()
    holders = 0
    restore = ExitStack()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """NumPy and SciPy each bring a thread pool, and on small matrices the two fight."""
    with _SharedLimit.lock:
        if _SharedLimit.holders == 0:
            _SharedLimit.restore.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        _SharedLimit.holders += 1
    try:
        yield
    finally:
        with _SharedLimit.lock:
            _SharedLimit.holders -= 1
            if _SharedLimit.holders == 0:
                _SharedLimit.restore.close()


def side_by_side[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Result]:
    """`map`, with a core for each of a few items at a time. NumPy releases the GIL."""
    with one_blas_thread():
        yield from map(work, items[:1])  # alone, since it may fill caches that the rest share
        if len(items) > 1:
            threads = min(cpu_count(), MOST_THREADS)
            with ThreadPoolExecutor(threads) as pool:
                for start in range(1, len(items), threads):
                    yield from pool.map(work, items[start : start + threads])
