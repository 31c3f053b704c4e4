import numpy as np
from scipy.stats import norm

RIGHT = {"log_density": lambda y, mean, v: np.log([norm.pdf(point, mean, v**0.5) for point in y])}

WRONG = {
    "log_density": [
        (lambda y, mean, v: norm.logpdf(y, mean, v), "standard deviation"),
        (lambda y, mean, v: norm.logpdf(y, mean, v**0.5).sum(), "shape"),
    ],
}
