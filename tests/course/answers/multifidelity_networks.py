import numpy as np

from dgplab import CompositeNetwork


def network(layers, *columns):
    h = np.column_stack(columns)
    for W in layers:
        z = np.c_[h, np.ones(len(h))] @ W
        h = np.tanh(z)
    return z.ravel()


def forward(link):
    def answer(x, low, affine, nonlinear):
        f = network(low, x)
        return f, affine[0] * f + affine[1] * x + affine[2] + link(nonlinear, x, f)

    return answer


def size(layers):
    return np.linalg.norm(np.concatenate(layers, axis=None)) ** 2


def flow(h, width, K):
    return K(np.convolve(h, [0.5, 0.5], "valid")) * (h[:-1] - h[1:]) / width


RIGHT = {
    "composite_forward": forward(network),
    "composite_loss": lambda a, b, g, penalty: a @ a / len(a) + b @ b / len(b) + penalty * size(g),
    "mended_network": lambda: CompositeNetwork(),
    "pde_residual": lambda h, width, K, q: (flow(h, width, K) - q) / q,
}

WRONG = {
    "composite_forward": [
        (forward(lambda g, x, f: 0), "nonlinear branch is missing"),
        (forward(lambda g, x, f: network(g, f, x)), "swapped"),
        (lambda *arguments: forward(network)(*arguments)[1], "tuple"),
    ],
    "composite_loss": [
        (lambda a, b, g, penalty: a @ a + b @ b + penalty * size(g), "outvote"),
        (lambda a, b, g, penalty: np.mean(np.r_[a, b] ** 2) + penalty * size(g), "pooled"),
        (
            lambda a, b, g, p: a @ a / len(a) + b @ b / len(b) + p * size([W[:-1] for W in g]),
            "shifts",
        ),
    ],
    "mended_network": [
        (lambda: CompositeNetwork(penalty=0.1, steps=400), "still flat"),
        (lambda: CompositeNetwork(hidden=(1,)), "low level is badly fitted"),
    ],
    "pde_residual": [
        (lambda h, width, K, q: -flow(h, width, K) / q - 1, "sign"),
        (lambda h, width, K, q: flow(h, width, K) - q, "relative"),
        (lambda h, width, K, q: flow(h, 1, K) / q - 1, "width"),
        (lambda h, width, K, q: flow(h, width, lambda _: K(h[1:])) / q - 1, "right end"),
    ],
}
