"""Small neural networks, and how they are trained."""
