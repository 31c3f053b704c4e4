import os
import subprocess
import sys

import pytest
from threadpoolctl import threadpool_info

from dgplab.runtime import MOST_THREADS, one_blas_thread, side_by_side


def test_a_fit_that_takes_seconds_shows_a_bar_on_stdout_and_a_quick_one_does_not():
    script = """
import dgplab, time, tqdm.std
x, y = dgplab.data.step(10, random_state=0)
tqdm.std.time = lambda: 0.0
dgplab.GP().fit(x, y)
print("the clock starts")
tqdm.std.time = lambda ticks=iter(range(10**9)): float(next(ticks))
for model in (dgplab.GP(), dgplab.SparseGP(), dgplab.DeepGP(steps=3)):
    model.fit(x, y)
print("switched off")
dgplab.GP(progress=False).fit(x, y)
"""
    environment = {name: value for name, value in os.environ.items() if name != "TQDM_DISABLE"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, env=environment)
    assert done.stderr == b""
    assert done.stdout.startswith(b"the clock starts")
    assert done.stdout.rstrip().endswith(b"switched off")
    assert all(name in done.stdout for name in (b"\rGP:", b"\rSparseGP:", b"\rDeepGP:"))


def test_overlapping_limits_restore_the_thread_count():
    before = threadpool_info()
    first, second = one_blas_thread(), one_blas_thread()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert threadpool_info() == before


@pytest.mark.parametrize("count", [0, 1, 2, 23])
def test_work_side_by_side_comes_back_in_order_and_only_a_little_ahead(count):
    begun = []
    for place, result in enumerate(side_by_side(lambda n: begun.append(n) or -n, range(count))):
        assert result == -place
        assert len(begun) <= place + MOST_THREADS
    assert sorted(begun) == list(range(count))
