from dgpcourse.classroom import Question, right, wrong

QUESTIONS = {
    "cavity": Question(
        "On its second visit to reading $n$, why does EP take site $n$ out of $q$ before it "
        "multiplies by the true factor $f_n$?",
        right(
            "Otherwise reading $n$ would be counted twice.",
            "$q$ already holds the reading, as its site. Without the removal, ten sweeps would "
            "act like ten copies of the data, and $q$ would shrink to a point.",
        ),
        wrong(
            "Otherwise the product's mean and variance would have no closed form.",
            "$q$ and the cavity are both Gaussian, so the two integrals are equally easy. One of "
            "them is just the wrong integral.",
        ),
        wrong(
            "To test whether reading $n$ is clutter, and discard it if so.",
            "Nothing is discarded. The factor allows for clutter by itself, and an unlikely "
            "reading ends up with a nearly flat site.",
        ),
        wrong(
            "To keep the variance of $q$ from turning negative.",
            "It is the other way round: removing a site is the one step that can produce a "
            "negative variance.",
        ),
    ),
    "widening": Question(
        "The cavity is fairly sure that $\\theta$ is near 2. The next reading is 6, which is "
        "probably clutter, but may not be. How wide will the new $q$ be?",
        right(
            "Wider than the cavity: the site has a negative precision.",
            "The tilted distribution mixes 'stay at 2' with 'move towards 6', and the doubt "
            "between them adds variance. A site need not be a distribution.",
        ),
        wrong(
            "Narrower than the cavity, since each new reading reduces the variance.",
            "That holds for Gaussian factors, and on average for any. One surprising reading "
            "can leave you less sure than you were.",
        ),
        wrong(
            "Just as wide, since EP skips any site whose precision would be negative.",
            "Negative sites are allowed, and useful. EP skips an update only when the *cavity* "
            "has a negative variance.",
        ),
        wrong(
            "Much narrower, since $q$ settles on the likelier of the two explanations.",
            "Choosing one peak is what KL$(q \\Vert p)$ tends to do. Matching moments covers both.",
        ),
    ),
    "bound": Question(
        "An EP fit reports $\\log Z_{EP} = -20$. A variational fit of a rival model to the same "
        "data reports an ELBO of $-23$. What follows?",
        right(
            "The rival's log evidence is at least $-23$, and it may be the better model.",
            "The ELBO is a floor, with a gap of unknown size. EP's figure is an estimate that "
            "can err either way. Compare the models on held-out data.",
        ),
        wrong(
            "The first model is the better one, by about three nats of evidence.",
            "The two numbers have different errors. The ELBO's gap alone may be far more than 3.",
        ),
        wrong(
            "The first model's log evidence is at least $-20$, and the rival's at least $-23$.",
            "Only the ELBO is a bound. EP's estimate can lie above the truth.",
        ),
        wrong(
            "The first model's log evidence is exactly $-20$, provided that EP converged.",
            "Convergence means that the sites agree with each other. They are still Gaussian "
            "stand-ins for factors that are not.",
        ),
    ),
    "tying": Question(
        "Replace all $N$ sites by copies of one site, $g$. What has been given up?",
        right(
            "Each reading's own cavity: they must all share one.",
            "Removing $g$ takes out an average reading, and most of reading $n$'s own influence "
            "stays in. That changes which $q$ is chosen.",
        ),
        wrong(
            "Flexibility: most Gaussians $q$ can no longer be expressed.",
            "Any Gaussian can. Take $g$ to be the $N$-th root of $q / p$.",
        ),
        wrong(
            "The individual readings: only their average is used.",
            "Every true factor is still multiplied into the cavity, one at a time. It is their "
            "stand-ins that are averaged.",
        ),
        wrong(
            "Certainty: $q$ holds just one reading's worth of information.",
            "$q$ holds $g$ to the power $N$, which is $N$ average readings' worth.",
        ),
    ),
    "power": Question(
        "The crash data are quiet at first and noisy later, but the model has one noise "
        "variance, $\\sigma^2$. What will happen as $\\alpha$ goes from 0 to 1?",
        right(
            "$\\sigma^2$ will shrink, and $V$ will grow where the data are noisy.",
            "At $\\alpha = 1$ only the sum $V + \\sigma^2$ enters $Z_n$, and $V$ is the part "
            "that can change with $x$.",
        ),
        wrong(
            "$\\sigma^2$ will grow, because matching moments makes everything wider.",
            "It is $V$ that widens. The total must still suit the data, which leaves less "
            "for $\\sigma^2$.",
        ),
        wrong(
            "$\\sigma^2$ will stay put, because the noise is a property of the data.",
            "The true noise is. Its *estimate* depends on the objective, and $\\alpha$ changes "
            "the objective.",
        ),
        wrong(
            "Both will shrink, because a higher power counts each row more heavily.",
            "The factor is raised to the power $\\alpha$, but $\\log Z_n$ is then divided by "
            "$\\alpha$. Each row counts once at every power.",
        ),
    ),
}
