from dgpcourse.classroom import Question, right, wrong

QUESTIONS = {
    "lengthscale": Question(
        "You halve the lengthscale $\\ell$, and leave $s$ alone. What happens to the draws?",
        right(
            "They wiggle twice as fast, and are as tall as before.",
            "The kernel sees only $(x - x')/\\ell$, so halving $\\ell$ squeezes the $x$ axis. "
            "Each value still has variance $k(x, x) = s^2$.",
        ),
        wrong(
            "They wiggle twice as fast, and grow taller as well.",
            "They get *steeper*, which is easy to mistake for taller. Height is set by "
            "$k(x, x) = s^2$, and there is no $\\ell$ in that.",
        ),
        wrong(
            "They turn jagged, with corners where they used to be smooth.",
            "Zoom in, and they are as smooth as ever. Corners come from the *shape* of the kernel "
            "near zero distance, not from its width.",
        ),
        wrong(
            "They flatten out, because the covariances are all smaller.",
            "Smaller covariances leave neighbours more free to *differ*. It is a long lengthscale "
            "that holds a curve flat.",
        ),
    ),
    "variance": Question(
        "With the kernel and the noise held fixed, which of these are true of the posterior "
        "variance $V$?",
        right(
            "You can compute it before you have seen any $y$.",
            "Its formula holds inputs and nothing else. You can plan an experiment's error bars "
            "before you run it.",
        ),
        right(
            "Far from all the data, it returns to $s^2$.",
            "There $K_{*X}$ is nearly zero, so nothing is subtracted. The data have no opinion, "
            "and the prior takes over.",
        ),
        wrong(
            "It grows near an observation that disagrees with its neighbours.",
            "A sensible person would grow doubtful, but there is no $y$ in the formula for $V$. "
            "A surprise moves the mean alone.",
        ),
        wrong(
            "It is exactly zero at every input that has been measured.",
            "Only if $\\sigma = 0$. A noisy reading narrows down $f$ without pinning it.",
        ),
    ),
    "evidence": Question(
        "With a tiny $\\ell$ and almost no noise, the posterior mean passes through every data "
        "point. What does the evidence make of that model?",
        right(
            "It is unimpressed, because that model could have fitted anything.",
            "Probability must sum to one over all possible data sets. A model that allows them "
            "all can give little to the one that turned up.",
        ),
        wrong(
            "It rates it highest of all, because the training error is zero.",
            "The evidence asks how well the *prior* predicted the data, not how well the "
            "posterior repeats them afterwards.",
        ),
        wrong(
            "It cannot judge, because overfitting shows only on held-out data.",
            "In a sense it has held-out data: $p(y) = p(y_1)\\,p(y_2 \\mid y_1) \\cdots$ predicts "
            "each point from the earlier ones alone.",
        ),
    ),
    "scores": Question(
        "You keep a good model's mean, and make its error bars five times as wide. Which held-out "
        "scores get worse?",
        right(
            "The log-likelihood.",
            "A density five times as wide is five times lower at its centre, where the data are.",
        ),
        right(
            "The coverage of the 95% interval.",
            "It rises to 100%, and that is worse: the target is 95%. An interval that never "
            "misses is wider than it need be.",
        ),
        wrong(
            "The root mean squared error.",
            "RMSE looks only at the mean. It cannot tell honest error bars from absurd ones.",
        ),
        wrong(
            "None of them, since a cautious model is never caught out.",
            "Then the best forecast would be that anything may happen. A useful score must "
            "charge for vagueness too.",
        ),
    ),
    "relevance": Question(
        "One input column has no effect at all on $y$. What lengthscale will the evidence give it?",
        right(
            "A very long one.",
            "Dividing by a huge $\\ell_d$ removes that column from the distance, so $f$ is "
            "constant along it.",
        ),
        wrong(
            "One close to zero, as with a useless weight in linear regression.",
            "A lengthscale *divides*. Near zero, the smallest change in that column would make "
            "two rows unrelated. It is $1/\\ell_d$ that acts like a weight.",
        ),
        wrong(
            "Whatever it started with, since the data say nothing about it.",
            "The data say a lot: rows that differ only in that column have the same $f$. A model "
            "that expects this earns more evidence.",
        ),
    ),
    "stationary": Question(
        "A signal is flat, then swings violently, then settles. You fit one GP to all of it. "
        "What lengthscale does the evidence choose?",
        right(
            "A short one that suits the swings, and is used everywhere.",
            "Too short a lengthscale wastes a little evidence on the flat parts. Too long a one "
            "makes the swings almost impossible. So the busiest stretch decides.",
        ),
        wrong(
            "A short one during the swings, and a long one on either side.",
            "That is what we want, but the kernel has one $\\ell$, and sees only $x - x'$. It "
            "cannot know which stretch it is in.",
        ),
        wrong(
            "One about halfway between what the stretches would each choose.",
            "The penalties are lopsided. Missing a real swing costs far more than allowing for "
            "one that never comes.",
        ),
    ),
}
