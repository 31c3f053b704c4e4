"""Everything that NumPy and SciPy can do exactly: kernels, regression, sparse layers, priors."""
