"""One package for each lesson, named as its notebooks are but for the number."""

import scipy.linalg  # noqa: F401  (loads both BLAS libraries, so that the limit reaches them)
from threadpoolctl import threadpool_limits

# A lesson's matrices are small, and BLAS's idle threads spin on the core that the browser needs.
threadpool_limits(1, user_api="blas")
