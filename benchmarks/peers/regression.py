"""Time one library's fit on one UCI split, and print one JSON line.

usage: python regression.py LIBRARY FOLDER DATASET SPLIT

It stands alone, because each peer lives in an environment of its own. A peer is set up as its
documentation does it, with 100 inducing points, one sample, batches of at most 1,000 rows and
5,000 steps of Adam at 0.01. The time covers building, tracing and training, but not imports.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.special import logsumexp

INDUCING, BATCH, SAMPLES, STEPS = 100, 1000, 100, 5000


def load_split(folder, name, split):
    table = np.loadtxt(Path(folder, f"{name}.csv.gz"), delimiter=",", skiprows=1)
    splits = Path(folder, f"{name}.splits.txt.gz")
    test = np.loadtxt(splits, dtype=int, skiprows=split, max_rows=1)
    train = np.delete(table, test, axis=0)
    return train[:, :-1], train[:, -1], table[test, :-1], table[test, -1]


def dgplab_trainer(name):
    import dgplab

    if name == "DeepGP":
        import dgplab.deep.backend
    settings = {"DeepGP": {"layers": 2, "inducing": INDUCING}}.get(name, {})

    def train(X, y):
        model = getattr(dgplab, name)(**settings, progress=False, random_state=0).fit(X, y)

        def predict(X):
            dist = model.predict_dist(X)
            return dist.means, dist.variances

        return predict

    return train


def gpflux_trainer():
    import tensorflow as tf
    from gpflow.keras import tf_keras
    from gpflux.architectures import Config, build_constant_input_dim_deep_gp

    tf_keras.backend.set_floatx("float64")
    tf.random.set_seed(0)

    def train(X, y):
        model = build_constant_input_dim_deep_gp(X, 2, Config(INDUCING, 1e-5, 1e-2))
        trainer = model.as_training_model()
        trainer.compile(tf_keras.optimizers.Adam(0.01))
        rows = tf.data.Dataset.from_tensor_slices({"inputs": X, "targets": y[:, None]})
        batches = (
            rows.shuffle(len(X)).repeat().batch(min(BATCH, len(X)), drop_remainder=True).prefetch(2)
        )
        trainer.fit(batches, epochs=1, steps_per_epoch=STEPS, verbose=0)
        noise = model.likelihood_layer.likelihood.variance.numpy()

        def predict(X):
            mean, var = model.predict_f(np.tile(X, (SAMPLES, 1)))
            return mean.numpy().reshape(SAMPLES, -1), var.numpy().reshape(SAMPLES, -1) + noise

        return predict

    return train


def gpflow_trainer(sparse):
    import gpflow

    def train(X, y):
        kernel = gpflow.kernels.SquaredExponential(lengthscales=np.full(X.shape[1], 2.0))
        if sparse:
            Z = kmeans2(X, INDUCING, minit="points")[0]
            model = gpflow.models.SGPR((X, y[:, None]), kernel, Z)
        else:
            model = gpflow.models.GPR((X, y[:, None]), kernel)
        gpflow.optimizers.Scipy().minimize(
            model.training_loss, model.trainable_variables, options={"maxiter": 300}
        )
        return lambda X: [moment.numpy().T for moment in model.predict_y(X)]

    return train


def sklearn_trainer():
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels

    def train(X, y):
        signal = kernels.ConstantKernel() * kernels.RBF(np.full(X.shape[1], 2.0))
        model = GaussianProcessRegressor(signal + kernels.WhiteKernel(0.1)).fit(X, y)

        def predict(X):
            mean, sd = model.predict(X, return_std=True)
            return mean[None], sd[None] ** 2

        return predict

    return train


def gpytorch_trainer():
    import gpytorch as gp
    import torch
    from gpytorch.models.deep_gps import DeepGP, DeepGPLayer

    torch.manual_seed(0)

    class Layer(DeepGPLayer):
        def __init__(self, inputs, outputs):
            shape = torch.Size([outputs] if outputs else [])
            q = gp.variational.CholeskyVariationalDistribution(INDUCING, batch_shape=shape)
            Z = torch.randn(*shape, INDUCING, inputs)
            super().__init__(gp.variational.VariationalStrategy(self, Z, q), inputs, outputs)
            self.trend = gp.means.LinearMean(inputs) if outputs else gp.means.ConstantMean()
            rbf = gp.kernels.RBFKernel(batch_shape=shape, ard_num_dims=inputs)
            self.kernel = gp.kernels.ScaleKernel(rbf, batch_shape=shape)

        def forward(self, x):
            return gp.distributions.MultivariateNormal(self.trend(x), self.kernel(x))

    class TwoLayers(DeepGP):
        def __init__(self, inputs):
            super().__init__()
            self.hidden, self.last = Layer(inputs, inputs), Layer(inputs, None)
            self.likelihood = gp.likelihoods.GaussianLikelihood()

        def forward(self, x):
            return self.last(self.hidden(x))

    def train(X, y):
        X, y = torch.tensor(X).float(), torch.tensor(y).float()
        model = TwoLayers(X.shape[1])
        adam = torch.optim.Adam(model.parameters(), lr=0.01)
        elbo = gp.mlls.DeepApproximateMLL(gp.mlls.VariationalELBO(model.likelihood, model, len(X)))
        with gp.settings.num_likelihood_samples(1):
            for _ in range(STEPS):
                rows = torch.randperm(len(X))[:BATCH]
                adam.zero_grad()
                (-elbo(model(X[rows]), y[rows])).backward()
                adam.step()

        def predict(X):
            model.eval()
            with torch.no_grad(), gp.settings.num_likelihood_samples(SAMPLES):
                outputs = [model.likelihood(model(x)) for x in torch.tensor(X).float().split(50)]
                return np.hstack([o.mean for o in outputs]), np.hstack(
                    [o.variance for o in outputs]
                )

        return predict

    return train


TRAINERS = {
    "DeepGP": lambda: dgplab_trainer("DeepGP"),
    "SparseGP": lambda: dgplab_trainer("SparseGP"),
    "GP": lambda: dgplab_trainer("GP"),
    "gpflux": gpflux_trainer,
    "gpytorch": gpytorch_trainer,
    "gpflow-sgpr": lambda: gpflow_trainer(sparse=True),
    "gpflow-gpr": lambda: gpflow_trainer(sparse=False),
    "scikit-learn": sklearn_trainer,
}

if __name__ == "__main__":
    library, folder, name, split = sys.argv[1:]
    train = TRAINERS[library]()
    X, y, X_test, y_test = load_split(folder, name, int(split))
    centre, scale = X.mean(0), np.where(X.std(0) > 1e-12, X.std(0), 1)
    np.random.seed(0)
    start = time.perf_counter()
    predict = train((X - centre) / scale, (y - y.mean()) / y.std())
    seconds = time.perf_counter() - start
    mean, var = predict((X_test - centre) / scale)
    mean, var = mean * y.std() + y.mean(), var * y.var()
    log_density = -0.5 * (np.log(2 * np.pi * var) + (y_test - mean) ** 2 / var)
    log_likelihood = np.mean(logsumexp(log_density, axis=0) - np.log(len(mean)))
    print(json.dumps({"seconds": seconds, "log_likelihood": float(log_likelihood)}))
