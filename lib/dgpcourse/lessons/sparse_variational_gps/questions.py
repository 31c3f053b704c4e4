from dgpcourse.classroom import Question, right, wrong

QUESTIONS = {
    "pins": Question(
        "You learn the values $u$ at four inducing inputs exactly, so $S = 0$. What is the "
        "variance of $f$ now?",
        right(
            "Zero at the four inputs, and back to $s^2$ far from them.",
            "Only $k(x, x) - a^\\top K_{ZZ}\\,a$ is left. A pin tells you about the function "
            "within a lengthscale or so, and nothing beyond.",
        ),
        wrong(
            "Zero everywhere, because $u$ is all that the model remembers.",
            "The *mean* is fixed by $u$, but $f$ is still a whole GP. Many curves pass through "
            "four points, and the model keeps them all.",
        ),
        wrong(
            "The noise variance $\\sigma^2$ at the four inputs, and more between them.",
            "That confuses $u$ with an observation. It is a value of $f$ itself, with no noise.",
        ),
        wrong(
            "Largest near the pins whose values lie furthest from zero.",
            "The values appear only in the mean. As in lesson 01, the variance depends on *where* "
            "you know the function, and not on what you found there.",
        ),
    ),
    "kl": Question(
        "$p$ and $q$ are Gaussians with the same mean. You shrink the variance of $q$ towards "
        "zero. What does $\\mathrm{KL}[q \\,\\|\\, p]$ do in the end?",
        right(
            "It grows without limit, though slowly.",
            "The term $-\\log|S|$ does it. Each halving of the standard deviation adds nearly "
            "$\\log 2$, so certainty is infinitely expensive.",
        ),
        wrong(
            "It falls to zero, since all of $q$ sits where $p$ is highest.",
            "That would maximise the average of $\\log p$. The divergence has $\\log q$ in it too, "
            "and is zero only when the two distributions are the same.",
        ),
        wrong(
            "It turns negative, since $q$ is more certain than $p$.",
            "It is never negative. Being narrower is one more way of being different.",
        ),
    ),
    "gap": Question(
        "With the kernel and noise fixed, you change $q(u)$ and the ELBO rises by 3. What else "
        "must have happened?",
        right(
            "The divergence from $q$ to the posterior fell by 3.",
            "The ELBO and that divergence add up to $\\log p(y)$, which has no $q$ in it. You know "
            "how much closer you came, without knowing how far there is to go.",
        ),
        wrong(
            "The log evidence of the model rose by at least 3.",
            "The evidence belongs to the model and the data. Changing $q$ moves you towards the "
            "ceiling, and leaves the ceiling where it was.",
        ),
        wrong(
            "The divergence from $q(u)$ to the prior $p(u)$ fell by 3.",
            "That is the other KL, the one inside the ELBO. It may well have risen: fitting the "
            "data means leaving the prior.",
        ),
        wrong(
            "The mean of $f$ moved closer to the observations.",
            "It may have. But a better $S$ raises the bound too, and leaves the mean untouched.",
        ),
    ),
    "more": Question(
        "You keep adding inducing points, and find the best $q(u)$ each time. The kernel and "
        "noise stay fixed. What happens to the fit?",
        right(
            "It approaches the exact GP's fit, and stays there.",
            "An extra point can only raise the best bound, and the bound cannot pass the evidence. "
            "More points cost time, and nothing else.",
        ),
        wrong(
            "It improves at first, and then overfits the noise.",
            "That is how parameters of a *model* behave. $Z$, $m$ and $S$ belong to the "
            "approximation, and the best that they can do is to match the exact posterior.",
        ),
        wrong(
            "It stays visibly worse than the exact fit until $M = N$.",
            "Rows that lie within a lengthscale of each other say much the same thing. The number "
            "needed depends on how many lengthscales the data span, far more than on $N$.",
        ),
    ),
    "batch": Question(
        "You train on batches of 16 of the 133 rows, but forget the factor $N/B$. What do you get "
        "after a very long run?",
        right(
            "A fit that is too flat, with a band that is too wide.",
            "The KL term is at full strength and the data at 16/133 of theirs. The model believes "
            "that it has seen only 16 rows, and stays too near the prior.",
        ),
        wrong(
            "The right fit, only later, since every row is seen in the end.",
            "The factor is not a step size. It multiplies one term and not the other, so leaving "
            "it out moves the summit.",
        ),
        wrong(
            "A fit that is too wiggly, since it chases each small batch.",
            "The batches' accidents average out over many steps. What remains is data that count "
            "for too little, so the prior wins.",
        ),
    ),
    "trick": Question(
        "You draw one $\\epsilon$, put $f = E + \\sqrt V \\epsilon$, and differentiate "
        "$\\log p(y \\mid f)$ with respect to $E$. How does that compare with the slope of the "
        "exact expectation?",
        right(
            "It is wrong each time, but right on average.",
            "The distribution of $\\epsilon$ has no $E$ in it, so averaging and differentiating "
            "can be done in either order.",
        ),
        wrong(
            "It is too steep on average, unless you take many draws.",
            "More draws reduce the scatter, but there is no bias for them to remove.",
        ),
        wrong(
            "It does not exist, because a random draw has no derivative.",
            "Once drawn, $\\epsilon$ is just a number, and $f$ is an ordinary function of $E$ and "
            "$V$. That is the whole trick.",
        ),
    ),
}
