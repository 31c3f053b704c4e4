"""Two real tables with no inputs. Their labels serve only to judge what a model has found."""

from typing import NamedTuple

import numpy as np

from dgplab.arrays import Array, require_choice
from dgplab.data.download import Source, fetch

_OIL = "lawrennd/datasets_mirror/2eb6dce7501464457465facc7ef9334250efe4b4/three_phase_oil_flow"
_DIGITS = (
    "mvlearn/mvlearn/003dccea563926fca5d957f5bbf39c1494acfe94/mvlearn/datasets/UCImultifeature"
)
OIL_FLOW = {  # the readings, and their labels
    "train": (
        Source(
            f"{_OIL}/DataTrn.txt",
            "ff1aeeceb204de936990bc22cc9d0e4ca7094e993a6d723509c60be0b0f2a136",
        ),
        Source(
            f"{_OIL}/DataTrnLbls.txt",
            "15e5ce14ca8054ca34b984b8da7d8ffeff682f86af2772911e9deccdd4d438c0",
        ),
    ),
    "validation": (
        Source(
            f"{_OIL}/DataVdn.txt",
            "2faab71737820af032f8d418669dcda5342296cba53116c43fb9e76b45f51710",
        ),
        Source(
            f"{_OIL}/DataVdnLbls.txt",
            "b6073b1f0719451cec67cddad533decf6448aa026482f872e211e848007ebbe8",
        ),
    ),
    "test": (
        Source(
            f"{_OIL}/DataTst.txt",
            "f287fda27a2b6b9e93de22ebed7229d1c57bd7e3154d6291b66f99521816e466",
        ),
        Source(
            f"{_OIL}/DataTstLbls.txt",
            "411dcc8d566cf1f9a40bdb16d9d0e2ddf934b534a840e508efd4be4ce5827d2f",
        ),
    ),
}
DIGIT_VIEWS = {
    "fourier": Source(
        f"{_DIGITS}/mfeat-fou.csv",
        "b517f89501eff177b4daf897d8f7e8eb6a5b0e5671f740e57cc1d768f6b969b3",
    ),
    "profiles": Source(
        f"{_DIGITS}/mfeat-fac.csv",
        "fc9f88143a423f7cf9df6ce9a2afcdde23c1d4e3202e436e17447c09945da1ca",
    ),
    "karhunen_loeve": Source(
        f"{_DIGITS}/mfeat-kar.csv",
        "685544902516d302e92f84736cec34cb7268169b1f0dbba706dbd46dc76426df",
    ),
    "pixels": Source(
        f"{_DIGITS}/mfeat-pix.csv",
        "4aabd68ecf903736cabcaa1c8e4b32e62384c827ced972e540ac2580d1bd26bd",
    ),
    "zernike": Source(
        f"{_DIGITS}/mfeat-zer.csv",
        "9d89df4f793790fc318e0a598eaa06cea0fd5f22734731e1c3e53fda0c108ea9",
    ),
    "morphology": Source(
        f"{_DIGITS}/mfeat-mor.csv",
        "44c5c8cc7a06b3540947729c55f95dabd8bfc4eb422ccfecad625e769c2a99e8",
    ),
}


class ViewedTable(NamedTuple):
    X: Array  # [N, P]
    labels: Array  # [N]
    views: dict[str, list[int]]  # each view's columns of X


def oil_flow(split: str = "train") -> tuple[Array, Array]:
    """Simulated gamma-ray readings [1000, 12] across a pipe of oil, water and gas, and the flow's
    regime [1000], from 0 to 2 (Bishop and James, 1993).

    `split` is "train", "validation" or "test".
    Raises `DataUnavailable` if the files are neither cached nor within reach.
    """
    require_choice(OIL_FLOW, split=split)
    readings, one_hot = (np.loadtxt(fetch(source)) for source in OIL_FLOW[split])
    return readings, one_hot.argmax(axis=1)


def six_view_digits() -> ViewedTable:
    """2,000 handwritten digits, each described in six ways (van Breukelen et al., 1998).

    Raises `DataUnavailable` if the files are neither cached nor within reach.
    """
    blocks: list[Array] = []
    views, start = {}, 0
    for name, source in DIGIT_VIEWS.items():
        table = np.loadtxt(fetch(source), delimiter=",", skiprows=1)  # the digit comes last
        blocks.append(table[:, :-1])
        views[name] = [start + column for column in range(blocks[-1].shape[1])]
        start += len(views[name])
    return ViewedTable(np.hstack(blocks), table[:, -1].astype(int), views)
