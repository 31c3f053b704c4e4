"""One fit, scored: a row of a study's table."""

from typing import Any

import numpy as np

from dgplab import scores
from dgplab.data.dataset import Split
from dgplab.study.time_cap import fit_within

PIT_BINS = 20
PARTS = 10
MEASURES = (
    *("status", "log_likelihood", "rmse", "coverage", "steps", "steps_wanted"),
    *("seconds", "cut_off", "pit", "parts", "error"),
)


def measure(model: Any, split: Split, seconds: float | None) -> dict[str, Any]:
    """The MEASURES of one fit or, if anything goes wrong, the error."""
    try:
        fit = fit_within(model, split.X, split.y, seconds)
        dist = fit.model.predict_dist(split.X_test)
        log_densities, pit = dist.logpdf(split.y_test), dist.cdf(split.y_test)
        if not np.isfinite(log_densities).all():
            raise FloatingPointError("A test row's log density is not finite.")
    except Exception as error:
        return {"status": "failed", "error": f"{type(error).__name__}: {error}"}
    # Every model has the same test rows in each part, so two models can be compared in pairs.
    parts = np.array_split(log_densities, min(PARTS, len(log_densities)))
    return {
        "status": "done",
        "log_likelihood": float(log_densities.mean()),
        "rmse": scores.rmse(dist, split.y_test),
        "coverage": float(np.mean(np.abs(pit - 0.5) <= 0.475)),  # of the central 95% interval
        "steps": getattr(fit.model, "steps_", None),
        "steps_wanted": fit.steps_wanted,
        "seconds": fit.seconds,
        "cut_off": fit.cut_off,
        "pit": np.histogram(pit.clip(0, 1), PIT_BINS, (0, 1))[0].tolist(),
        "parts": [float(part.mean()) for part in parts],
    }


def describe(split: Split) -> dict[str, Any]:
    """What a reader of the scores should know about the rows."""
    return {
        "train_rows": len(split.y),
        "test_rows": len(split.y_test),
        "y_sd": float(split.y.std()),
        "repeated": split.repeated,
        "tied": split.tied,
    }
