"""Generated data in which y, given x, is far from Gaussian."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import norm

from dgplab.arrays import Array, Seed, generator, require_counts

LONGEST_WORD = 8
FONT_SIZE = 200  # pixels
UPPER_SHARE, BRANCH_SD = 0.6, 0.1


def two_branches(rows: int = 1000, random_state: Seed = None) -> tuple[Array, Array]:
    """A wave that forks as x runs from −1 to 1. Each point takes a branch by chance."""
    require_counts(rows=rows)
    rng = generator(random_state)
    x = rng.uniform(-1, 1, rows)
    return x, rng.normal(np.where(rng.random(rows) < UPPER_SHARE, *_branches(x)), BRANCH_SD)


def two_branches_logpdf(x: ArrayLike, y: ArrayLike) -> Array:
    """The true log p(y | x) of `two_branches`. x and y broadcast against each other."""
    upper, lower = (norm.logpdf(y, branch, BRANCH_SD) for branch in _branches(np.asarray(x)))
    return np.logaddexp(np.log(UPPER_SHARE) + upper, np.log(1 - UPPER_SHARE) + lower)


def _branches(x: Array) -> tuple[Array, Array]:
    wave, gap = 0.4 * np.sin(np.pi * x), 0.55 + 0.45 * x
    return wave + gap, wave - gap


def letters(word: str = "DGP", rows: int = 5000, random_state: Seed = None) -> tuple[Array, Array]:
    """Points spread evenly over the ink of a word. y runs from 0 to 1, and x is on its scale."""
    require_counts(rows=rows)
    ink, rng = _render(word), generator(random_state)
    pixels = rng.choice(np.argwhere(ink), rows)
    down, across = ((pixels + rng.random((rows, 2))) / len(ink)).T
    return across, 1 - down


def _render(word: str) -> Array:
    """Where the ink is, cropped: [height, width] booleans."""
    if not isinstance(word, str) or not word.strip():
        raise ValueError(f"word must be text with at least one letter, not {word!r}.")
    word = word.strip()
    if len(word) > LONGEST_WORD:
        raise ValueError(f"word must have at most {LONGEST_WORD} characters, not {len(word):,}.")
    if missing := [character for character in word if not " " <= character <= "~"]:
        raise ValueError(
            f"word holds {missing[0]!r}, which the font cannot draw. "
            "Use unaccented Latin letters, digits and punctuation."
        )
    try:
        from PIL import Image, ImageDraw, ImageFont
    except ImportError:
        raise ImportError('letters needs Pillow: pip install "dgplab[course]"') from None
    page = Image.new("1", (FONT_SIZE * (len(word) + 2), 2 * FONT_SIZE))
    font, margin = ImageFont.load_default(FONT_SIZE), FONT_SIZE // 4
    ImageDraw.Draw(page).text((margin, margin), word, fill=1, font=font, stroke_width=3)
    return np.asarray(page.crop(page.getbbox()))
