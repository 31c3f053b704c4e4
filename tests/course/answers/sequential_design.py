import numpy as np

from dgplab import MFGPUCB


def bound(allowance, pick=min):
    def combined(means, variances, beta, zeta):
        T = len(means) - 1
        rows = [
            means[t] + (beta * variances[t]) ** 0.5 + allowance(t, T) * zeta for t in range(T + 1)
        ]
        return [pick(column) for column in zip(*rows, strict=True)]

    return combined


def regrets(counts):
    def curve(y, level, costs, maximum):
        spent, gaps = [0], [np.inf]
        for value, t in zip(y, level, strict=True):
            spent.append(spent[-1] + costs[t])
            gaps.append(min(gaps[-1], maximum - value) if counts(t, len(costs) - 1) else gaps[-1])
        return spent[1:], gaps[1:]

    return curve


def unsure(variances, beta, gamma):
    return [t for t in range(len(gamma)) if beta * variances[t] > gamma[t] ** 2]


def search(**settings):
    return lambda: MFGPUCB(**{"bounds": [(0, 1)], "costs": (1, 10)} | settings)


RIGHT = {
    "next_input": lambda x, mean, v, beta: x[np.argsort(mean + beta**0.5 * v**0.5)[-1]],
    "combined_bound": bound(lambda t, T: T - t),
    "choose_level": lambda v, beta, gamma: min(unsure(v, beta, gamma), default=len(gamma)),
    "regret_curve": regrets(lambda t, T: t == T),
    "mended_search": search(zeta=0.4),
}

WRONG = {
    "next_input": [
        (lambda x, mean, v, beta: np.argmax(mean + np.sqrt(beta * v)), "position in the array"),
        (lambda x, mean, v, beta: x[np.argmax(mean + np.sqrt(beta) * v)], "used the variance"),
        (lambda x, mean, v, beta: x[np.argmax(mean + beta * np.sqrt(v))], "itself"),
    ],
    "combined_bound": [
        (bound(lambda t, T: T - t, max), "loosest"),
        (bound(lambda t, T: t), "upside down"),
        (bound(lambda t, T: t < T), "Right for two levels"),
        (bound(lambda t, T: T + 1 - t), "top level got an allowance"),
    ],
    "choose_level": [
        (lambda v, beta, gamma: max(unsure(v, beta, gamma), default=len(gamma)), "dearest"),
        (lambda v, beta, gamma: min(unsure(v, beta, gamma), default=0), "chose level 0"),
    ],
    "regret_curve": [
        (regrets(lambda t, T: True), "cheap run has scored"),
        (regrets(lambda t, T: t == 1), "wrong value"),
        (
            lambda y, level, *rest: regrets(lambda t, T: t == max(level))(y, level, *rest),
            "even if it has not been run",
        ),
    ],
    "mended_search": [
        (search(zeta=0.0, starts=40), "trusts the cheap level too far"),
        (search(costs=[10]), "Keep"),
        (search(starts=500), "no score"),
    ],
}
