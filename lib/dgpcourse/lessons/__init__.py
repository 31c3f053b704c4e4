"""One package for each lesson, named as its notebooks are but for the number."""
