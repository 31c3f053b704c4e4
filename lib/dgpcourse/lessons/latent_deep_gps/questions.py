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
        "Training is free to choose each row's variance $v$. Why does it not set $v = 0$, and pin "
        "every row to its best place?",
        right(
            "The KL of $w$ would grow without limit as $q$ narrowed to a point.",
            "Each halving of the standard deviation costs another $\\log 2$ nats, while the fit "
            "gains less and less.",
        ),
        wrong(
            "The fit term gets worse as $v$ shrinks, because the model overfits.",
            "Near a good place the fit term *improves* as $v$ shrinks. Overfitting is what the "
            "other term is there to prevent.",
        ),
        wrong(
            "It does, in the end. The variance is only a device for getting training started.",
            "The best $v$ is positive. It says how far the row could move before its "
            "reconstruction suffered.",
        ),
        wrong(
            "The variance $v$ can never fall below the noise variance $\\sigma^2$.",
            "They live in different spaces. Many noisy pixels together can locate $w$ far more "
            "finely than any one of them.",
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
        "You offer the model 20 latent dimensions, and it has no use for the last. What happens "
        "to that dimension?",
        right(
            "Its lengthscale grows huge, and every row's $q$ becomes $\\mathcal N(0, 1)$ there.",
            "With $f$ ignoring it, the fit does not care, and the KL term is zero at the prior. A "
            "spare dimension costs nothing.",
        ),
        wrong(
            "Its lengthscale shrinks to zero, so that it no longer takes up any room.",
            "A short lengthscale makes $f$ *more* sensitive to a dimension. Ignoring it takes a "
            "long one.",
        ),
        wrong(
            "Every row's mean and variance both shrink to zero in that dimension.",
            "The means do. But $v = 0$ claims to know the value exactly, at an infinite price. "
            "Knowing nothing is $v = 1$.",
        ),
        wrong(
            "It is used to memorise the noise, since more parameters always fit better.",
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
