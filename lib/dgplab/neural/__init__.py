"""Small neural networks: tanh ones for the multi-fidelity models, and five Bayesian baselines."""
