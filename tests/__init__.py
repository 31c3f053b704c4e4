"""A real package, so that it wins over the stray `tests` that one dependency installs."""
