"""Models that learn an expensive function with the help of cheaper versions of it."""
