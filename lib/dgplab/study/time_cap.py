"""Fitting a model within so many seconds of CPU time.

A learning rate cools towards the last step, so a run that is cut off is worse than one that was
planned to be short. Brief rehearsals therefore measure the pace, and `steps` is lowered to suit.
They also do the importing and tracing, which are not counted.
"""

from time import process_time
from typing import Any, NamedTuple

from numpy import shape
from numpy.typing import ArrayLike
from sklearn.base import clone

from dgplab.arrays import require_positive

AIM = 0.93  # of the cap, since the pace is only an estimate
REHEARSAL = 0.05  # of the cap: a difference in time that is long enough to measure
TICK = 0.016  # seconds: the coarsest CPU clock, which is Windows's
_REHEARSED: dict[str, tuple[int, int]] = {}  # so that a data set's splits share one rehearsal


class TimedFit(NamedTuple):
    model: Any
    seconds: float
    cut_off: bool  # the clock stopped it before its last step
    steps_wanted: int | None = None  # the most that it would take with no cap


def require_stoppable(model: Any) -> None:
    if not hasattr(model, "training") and not hasattr(model, "fit_until"):
        raise ValueError(f"{type(model).__name__} cannot be stopped, so seconds must be None.")


def fit_within(model: Any, X: ArrayLike, y: ArrayLike, seconds: float | None) -> TimedFit:
    """A fitted copy of the model. It never takes more steps than it would without a cap.

    The clock is the CPU time of the whole process, and is read between chunks of steps.
    """
    if seconds is None:
        start = process_time()
        return TimedFit(clone(model).fit(X, y), process_time() - start, False)
    require_positive(seconds=seconds)
    require_stoppable(model)
    if hasattr(model, "fit_until"):  # L-BFGS has no schedule, and may stop anywhere
        start = process_time()
        fitted = clone(model).fit_until(X, y, lambda: process_time() - start > seconds)
        spent = process_time() - start
        return TimedFit(fitted, spent, spent > seconds, model.steps)

    settings = model.get_params() | {"random_state": None}
    key = repr((type(model), settings, shape(X), seconds))
    if key not in _REHEARSED:
        wanted = next(clone(model).training(X, y)).planned_steps_
        _REHEARSED[key] = wanted, _affordable_steps(model, X, y, wanted, seconds)
    wanted, affordable = _REHEARSED[key]
    return _train(model, X, y, affordable, seconds)._replace(steps_wanted=wanted)


def _affordable_steps(model: Any, X: ArrayLike, y: ArrayLike, wanted: int, seconds: float) -> int:
    """Whole short runs are timed, as the pace can change within a run. Set-up cancels out."""
    short = _train(model, X, y, min(10, wanted), seconds)
    while True:
        steps = short.model.steps_
        safe = min(wanted, int(steps * AIM * seconds / max(short.seconds, TICK)))
        if safe <= steps or safe == wanted:
            return max(1, safe)
        long = _train(model, X, y, min(4 * steps, safe), seconds)
        if long.model.steps_ <= steps:  # it finished early, or was cut off
            return safe
        if long.seconds - short.seconds > REHEARSAL * seconds:
            pace = (long.seconds - short.seconds) / (long.model.steps_ - steps)
            spare = (AIM * seconds - long.seconds) / pace
            return max(1, min(wanted, int(long.model.steps_ + spare)))
        short = long


def _train(model: Any, X: ArrayLike, y: ArrayLike, steps: int, seconds: float) -> TimedFit:
    start = process_time()
    for fitted in clone(model).set_params(steps=steps).training(X, y):
        if process_time() - start > seconds:
            return TimedFit(fitted, process_time() - start, fitted.steps_ < steps)
    return TimedFit(fitted, process_time() - start, False)
