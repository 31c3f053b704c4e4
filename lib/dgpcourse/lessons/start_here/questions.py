from dgpcourse.classroom import Question, right, wrong

QUESTIONS = {
    "variance": Question(
        "Let $\\epsilon \\sim \\mathcal N(0, 1)$. How is $y = 1 + 3\\epsilon$ distributed?",
        right(
            "$\\mathcal N(1, 9)$",
            "Multiplying by 3 triples the standard deviation, and so multiplies the variance by 9.",
        ),
        wrong(
            "$\\mathcal N(1, 3)$",
            "The standard deviation is 3, but in this course the second argument of $\\mathcal N$ "
            "is always the *variance*. Take care: NumPy's `normal` wants the standard deviation.",
        ),
        wrong(
            "$\\mathcal N(1, 10)$",
            "Adding a constant moves a distribution without widening it. The 1 adds no variance.",
        ),
    ),
}
