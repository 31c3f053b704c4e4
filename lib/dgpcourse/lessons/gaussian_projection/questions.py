from dgpcourse.classroom import Question, right, wrong

QUESTIONS = {
    "obstacle": Question(
        "Both factors under the integral are written as Gaussians. Why can we not integrate "
        "their product, as we did for the evidence of one GP?",
        right(
            "The likelihood is Gaussian in $y$, but not in $h$.",
            "We integrate over $h$, which sits inside a kernel, inside an inverse and a "
            "determinant. As a function of $h$ the likelihood is nothing like a Gaussian.",
        ),
        wrong(
            "The integral has $N$ dimensions, which is too many.",
            "One GP's evidence has $N$ dimensions too, and is exact. Dimension only rules out the "
            "fallback, a sum over a grid.",
        ),
        wrong(
            "Inverting the kernel matrix costs $N^3$ operations.",
            "That makes a formula slow, and inducing points cure it. Here there is no formula, "
            "even for two rows.",
        ),
        wrong(
            "A product of two Gaussian densities is not Gaussian.",
            "If both are Gaussian in the *same* variable, it is, up to a constant. That is why "
            "one GP is exact.",
        ),
    ),
    "cliff": Question(
        "In the opening picture, a wide input on the cliff came out as two peaks. You keep it "
        "centred there, but make it far narrower than the cliff. What comes out?",
        right(
            "Very nearly a Gaussian, halfway up the cliff.",
            "From close up the cliff is a straight line, which only shifts and stretches a "
            "Gaussian. The two peaks came from the plateaus, which this input never reaches.",
        ),
        wrong(
            "The same two peaks, but each of them narrower.",
            "The peaks were made by the plateaus, which send many inputs to one height. A narrow "
            "input never gets that far.",
        ),
        wrong(
            "A spike, whose width shrinks to nothing with the input's.",
            "Even at a known input the GP has its own doubt, $V(h)$.",
        ),
        wrong(
            "An even spread over all the heights that the cliff passes.",
            "That would need an input spread evenly over the whole cliff. This one visits only "
            "its middle.",
        ),
    ),
    "blur": Question(
        "The input's mean $\\mu$ sits on the summit of a narrow hill in the GP's mean. You raise "
        "the input's variance $v$ from zero. What happens to the output's mean $E$?",
        right(
            "It falls below the summit.",
            "Inputs on both sides of $\\mu$ give lower outputs. The mean of $f(h)$ is not $f$ at "
            "the mean of $h$.",
        ),
        wrong(
            "Nothing: only the output's variance grows.",
            "That holds for a straight line, where the two sides cancel. On a summit both sides "
            "pull the same way.",
        ),
        wrong(
            "It rises, since $v$ is added to every term.",
            "$v$ is added to $\\ell^2$, which makes each bump wider and *lower*.",
        ),
        wrong(
            "It becomes random, so it has to be sampled.",
            "The output is random, but its mean is a number, and for this kernel we have a "
            "formula for it.",
        ),
    ),
    "direction": Question(
        "$p$ has two peaks, far apart. Which Gaussian $q$ makes $\\mathrm{KL}[q \\,\\|\\, p]$, "
        "the direction that the ELBO uses, smallest?",
        right(
            "A narrow one that sits on the heavier peak.",
            "This direction averages over $q$. It punishes $q$ for going where $p$ is small, and "
            "charges little for a peak that $q$ never visits.",
        ),
        wrong(
            "A wide one with the mean and variance of $p$.",
            "That is the best for $\\mathrm{KL}[p \\,\\|\\, q]$. It puts its bulk in the valley, "
            "where $-\\log p$ is huge.",
        ),
        wrong(
            "A narrow one that sits midway between them.",
            "Both directions dislike that: it misses all of $p$, and lives where $p$ is smallest.",
        ),
        wrong(
            "The same one as for the other direction.",
            "The divergence is not symmetric. The two agree only when $p$ is close to Gaussian.",
        ),
    ),
    "depth": Question(
        "You pass a Gaussian through three bent layers, projecting after each. For which layers' "
        "outputs are the mean and variance still exact?",
        right(
            "The first layer's alone.",
            "The formulas are exact for a Gaussian input. The second layer's true input is not "
            "one, and a bent function notices more than two moments.",
        ),
        wrong(
            "All three, since each step matches them exactly.",
            "Each step is exact for the input that it is *given*, and from the second on that is "
            "only a stand-in.",
        ),
        wrong(
            "None, since the true output is not Gaussian.",
            "A density need not be Gaussian for its mean and variance to be known exactly.",
        ),
        wrong(
            "All three means, but only the first variance.",
            "The mean of a bent function depends on its input's whole shape, so it drifts too.",
        ),
    ),
}
