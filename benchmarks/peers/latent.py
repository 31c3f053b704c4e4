"""Train one library's latent-variable deep GP, and print a JSON line at each checkpoint.

usage: python latent.py LIBRARY SPLIT.npz GPFLUX_STEPS

It stands alone, because GPflux lives in an environment of its own. Both sides get standardised
data, two GP layers, 100 inducing points and one latent. The clock covers building, tracing and
training; it leaves out imports, and stops while a checkpoint is scored.

GPflux is built as in its tutorial "Deep Gaussian processes with Latent Variables": a
`LatentVariableLayer` with `DirectlyParameterizedNormalDiag`, which needs the whole table in each
batch; a width-one hidden layer; a last layer with the identity mean; and Adam. The tutorial's
lengthscales of 0.05 and 0.2 are for inputs on [0, 1], so the first is rescaled by x's range. Its
fixed noise is learned here, since these data's differs; and the rate is 0.01, not 0.005, since the
run is shorter than its 20,000 steps. The steps run through `tf.data`, which spares Keras's cost
for each epoch.
"""

import json
import sys
import time

import numpy as np
from scipy.special import logsumexp, ndtri

INDUCING, COMPONENTS, CHECKPOINTS = 100, 400, 4


def dgplab_trainer(_):
    import dgplab
    import dgplab.deep.backend

    def train(x, y):
        for model in dgplab.LatentDeepGP(inducing=INDUCING, random_state=0).training(x, y):
            if model.steps_ == 50 or model.steps_ % 100 == 0:
                yield model.steps_, lambda x, y, model=model: model.predict_dist(x).logpdf(y)

    return train


def gpflux_trainer(steps):
    import gpflow
    import gpflux
    import tensorflow as tf
    import tensorflow_probability as tfp
    from gpflow.keras import tf_keras

    tf_keras.backend.set_floatx("float64")
    tf.random.set_seed(0)

    def train(x, y):
        def layer(Z, lengthscales, mean):
            kernel = gpflow.kernels.SquaredExponential(lengthscales=lengthscales)
            points = gpflow.inducing_variables.InducingPoints(Z)
            return gpflux.layers.GPLayer(kernel, points, len(x), mean, num_latent_gps=1)

        latent = gpflux.layers.LatentVariableLayer(
            tfp.distributions.MultivariateNormalDiag(np.zeros(1), np.ones(1)),
            gpflux.encoders.DirectlyParameterizedNormalDiag(len(x), 1),
        )
        Z = np.c_[np.linspace(x.min(), x.max(), INDUCING), np.random.randn(INDUCING)]
        hidden = layer(Z, [0.05 * np.ptp(x), 0.2], gpflow.mean_functions.Zero())
        last = layer(np.random.randn(INDUCING, 1), 1.0, gpflow.mean_functions.Identity())
        last.q_sqrt.assign(last.q_sqrt * 1e-5)
        likelihood = gpflow.likelihoods.Gaussian(0.01)
        trainer = gpflux.models.DeepGP([latent, hidden, last], likelihood).as_training_model()
        trainer.compile(tf_keras.optimizers.Adam(0.01))
        table = tf.data.Dataset.from_tensors({"inputs": x[:, None], "targets": y[:, None]})

        @tf.function
        def component(x, y, w):
            mean, variance = hidden.predict(tf.concat([x, w * tf.ones_like(x)], 1))
            h = mean + tf.sqrt(variance) * tf.random.normal(tf.shape(mean), dtype=mean.dtype)
            return likelihood.predict_log_density(x, *last.predict(h), y)

        def logpdf(x, y):
            """A mixture over evenly spread quantiles of w's prior."""
            quantiles = tf.constant(ndtri((np.arange(COMPONENTS) + 0.5) / COMPONENTS))
            components = [component(x[:, None], y[:, None], w) for w in quantiles]
            return logsumexp(components, axis=0) - np.log(len(components))

        each = max(steps // CHECKPOINTS, 1)
        for done in range(each, steps + 1, each):
            trainer.fit(table.repeat(), epochs=1, steps_per_epoch=each, verbose=0)
            yield done, logpdf

    return train


if __name__ == "__main__":
    library, path, steps = sys.argv[1:]
    train = {"dgplab": dgplab_trainer, "gpflux": gpflux_trainer}[library](int(steps))
    x, y, x_test, y_test = np.load(path).values()
    test = (x_test - x.mean()) / x.std(), (y_test - y.mean()) / y.std()
    np.random.seed(0)
    seconds, start = 0.0, time.perf_counter()
    for step, logpdf in train((x - x.mean()) / x.std(), (y - y.mean()) / y.std()):
        seconds += time.perf_counter() - start
        score = float(np.mean(logpdf(*test)) - np.log(y.std()))
        print(json.dumps({"step": step, "seconds": seconds, "log_likelihood": score}), flush=True)
        start = time.perf_counter()
