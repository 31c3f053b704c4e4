"""Deep models. They are trained with TensorFlow, and predict with NumPy alone."""
