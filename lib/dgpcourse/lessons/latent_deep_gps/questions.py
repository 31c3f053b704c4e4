from dgpcourse.classroom import Question, right, wrong

QUESTIONS = {
    "far_away": Question(
        "You decode a latent point that lies far from every image's place. What comes out?",
        right(
            "PCA gives an exaggerated digit, and the GP-LVM the average image.",
            "A straight line carries on for ever. A GP with this kernel returns to its prior "
            "mean, which is the average image, since the pixels were centred.",
        ),
        wrong(
            "Both give the training image whose place is nearest.",
            "Neither looks an image up. Each evaluates a function of $w$, and that function has a "
            "value everywhere.",
        ),
        wrong(
            "PCA gives the average image, and the GP-LVM a wild, exaggerated one.",
            "Polynomials go wild outside their data, but a squared-exponential GP goes quiet. It "
            "is the linear map that grows without limit.",
        ),
        wrong(
            "Both give a blank page, because no ink was ever seen there.",
            "The models describe departures from the average image. With nothing to go on, the "
            "departure is zero, and the average is left.",
        ),
    ),
    "certainty": Question(
        "A row's variance $v$ has settled well below 1. A better camera now gives four times as "
        "many pixels, each as telling as before, with noise of its own. Where does $v$ settle?",
        right(
            "At about a quarter of what it was.",
            "The fit charges for $V$, which grows with $v$, once for every pixel. The KL of $w$ "
            "charges $-\\frac12 \\log v$ just once. They balance when $v$ is four times smaller.",
        ),
        wrong(
            "At zero, since so many pixels outvote the prior.",
            "As in lesson 03, the KL grows without limit as $q$ narrows to a point, while the fit "
            "has less and less to gain.",
        ),
        wrong(
            "Where it was, because the KL of $w$ does not involve the pixels.",
            "That term is unchanged, but $v$ is set by a tug of war, and the fit now pulls four "
            "times as hard.",
        ),
        wrong(
            "At four times what it was, because there is four times as much noise.",
            "Each pixel brings noise, but also another look at $w$. Independent errors average "
            "away.",
        ),
    ),
    "factorises": Question(
        "You have a million rows, and would like to train on minibatches. Which is true?",
        right(
            "Keep $q(u)$ as a parameter. The fit and the KL of $w$ are then sums over rows.",
            "The KL of $u$ involves no rows, and is simply added. You would still have to store a "
            "$\\mu$ and a $v$ for every row.",
        ),
        wrong(
            "Collapse $q(u)$ first. With the functions integrated out, the rows are independent.",
            "The reverse: rows are independent *given* the functions. Collapsing puts all of them "
            "inside one inverse and one determinant.",
        ),
        wrong(
            "Either bound will do, because mean-field means that everything factorises.",
            "Mean-field says that $q$ factorises. The collapsed bound contains "
            "$\\log|K_{ZZ} + \\Psi_2/\\sigma^2|$, and the logarithm of a sum is not a sum.",
        ),
    ),
    "spare": Question(
        "A model has a use for only 12 latent dimensions, and you offer it 20. How does its best "
        "ELBO compare with that of a model that is offered exactly 12?",
        right(
            "It is the same.",
            "A long lengthscale hides a spare dimension from $f$, and every row's $q$ returns to "
            "$\\mathcal N(0, 1)$ there. The fit does not notice, and the KL term is zero.",
        ),
        wrong(
            "It is lower, by a fixed penalty for each extra parameter.",
            "The bound counts information, not parameters. A dimension in which $q$ is the prior "
            "stores none.",
        ),
        wrong(
            "It is far lower, since each spare mean and variance must shrink to zero.",
            "The means do. But $v = 0$ claims to know the value exactly. Knowing nothing is "
            "$v = 1$, and that is free.",
        ),
        wrong(
            "It is higher, since the spare dimensions can memorise the noise.",
            "That is what happens if the positions are optimised as points. Here every detail "
            "stored in $w$ is paid for in the KL term.",
        ),
    ),
    "private": Question(
        "Dimension 4 is private to the bottom half. You show the model only the top half of a new "
        "image. What does it conclude about $w_4$?",
        right(
            "Nothing: $q(w_4)$ stays at the prior, and the prediction averages over it.",
            "The top half's fit does not depend on $w_4$, so only the KL term acts. What is "
            "private to the missing view becomes honest uncertainty about it.",
        ),
        wrong(
            "That it is exactly zero, since the top half shows no sign of it.",
            "The mean is zero, but the variance is 1. Seeing no sign of something that you could "
            "not have seen is no evidence.",
        ),
        wrong(
            "It works $w_4$ out from the shared dimensions, with which it is correlated.",
            "The prior makes the dimensions independent. Anything that the top half could predict "
            "belongs in a shared dimension.",
        ),
    ),
    "classification": Question(
        "Replace the pixels by yes-or-no labels, with $p(y = 1 \\mid f) = 1 / (1 + e^{-f})$. Which "
        "parts of the method are lost?",
        right(
            "The formula for the fit term.",
            "$E$ and $V$ sufficed because a Gaussian's logarithm is a quadratic in $f$. Now the "
            "whole distribution of $f$ matters, and it is not Gaussian.",
        ),
        right(
            "The formula for the last layer's best $q(u)$.",
            "That too came from completing a square. It must now be found by optimisation.",
        ),
        wrong(
            "The formula for the KL term of the latent inputs.",
            "That term compares $q(w)$ with its prior, and never meets the likelihood.",
        ),
        wrong(
            "The guarantee that the ELBO is below the log evidence.",
            "The gap is a KL divergence for any likelihood. The bound still holds, and is only "
            "harder to evaluate.",
        ),
    ),
}
