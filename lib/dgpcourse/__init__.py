"""The course: a classroom kit, and each lesson's figures, questions and checks."""
