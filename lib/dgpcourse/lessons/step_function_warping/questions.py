from dgpcourse.classroom import Question, right, wrong

QUESTIONS = {
    "warp": Question(
        "You may warp $x$ before an ordinary GP sees it. Which warp will help most with the step?",
        right(
            "Steep at the jump, and nearly level on both sides of it.",
            "The local lengthscale is $\\ell / |w'(x)|$: short at the jump, where $y$ changes, and "
            "very long on the plateaus, where it does not.",
        ),
        wrong(
            "Nearly level at the jump, and steep on both sides of it.",
            "That pushes the 0s and the 1s next to the jump closer together, so the GP must climb "
            "between them faster still.",
        ),
        wrong(
            "A steep straight line, which magnifies the jump along with the rest.",
            "Multiplying $x$ by 10 is the same as dividing $\\ell$ by 10, and the GP could do that "
            "already. Only a *change* of slope is new.",
        ),
        wrong(
            "None: a smooth warp of a smooth GP is no better at a jump.",
            "The result is still smooth, but it need only climb within the gap between two data "
            "points, and a warp can make that gap as wide as we like.",
        ),
    ),
    "known_input": Question(
        "You follow one input $x$ through three layers. Which of these are exactly Gaussian?",
        right(
            "The first layer's output, $h_1$.",
            "Its input is $x$, which is known, so lesson 03's $E$ and $V$ describe it exactly.",
        ),
        right(
            "The last layer's output, once $h_2$ has been drawn.",
            "A drawn value is a known input, so the next layer is an ordinary GP again.",
        ),
        wrong(
            "The second layer's output, $h_2$, since a Gaussian goes into a GP.",
            "A Gaussian stays Gaussian under a *linear* map. This layer bends it, and gives each "
            "value of $h_1$ a different variance too.",
        ),
        wrong(
            "The prediction, once it is averaged over enough draws.",
            "We average the draws' *densities*, not their values, so the central limit theorem "
            "does not apply. More draws only show the mixture's shape more clearly.",
        ),
    ),
    "doubly": Question(
        "The step has only 50 rows, so we put them all in every batch. What is our estimate of "
        "the ELBO like?",
        right(
            "It is still noisy, but right on average.",
            "One source of randomness has gone. The draws through the hidden layers remain, and "
            "an average over draws is unbiased however few there are.",
        ),
        wrong(
            "It is exact, because no rows are left out.",
            "That was so in lesson 03. Here the last layer's inputs are drawn afresh at each step.",
        ),
        wrong(
            "It is too low on average, unless there are many draws.",
            "That would be so if we took the logarithm of an average. The ELBO is an average of "
            "logarithms, and one draw estimates it without bias.",
        ),
        wrong(
            "It is wrong, because it ignores the correlation between rows.",
            "The rows' hidden values are correlated, but each term of the sum involves one row, "
            "and the mean of a sum does not depend on correlations.",
        ),
    ),
    "sharing": Question(
        "We fit the step with two layers, and then with four. What will the deeper model's three "
        "hidden layers do?",
        right(
            "Each will make a gentle S, and share the work.",
            "Slopes multiply, so several mild stretches make a severe one, and a GP prior finds "
            "mild ones far more plausible.",
        ),
        wrong(
            "The first will make the step, and the others will pass it on.",
            "The first layer is a stationary GP, and is as bad at a step as any other. It has "
            "every reason to leave some of the work to the rest.",
        ),
        wrong(
            "Each will fit a part of the noise, so the model will overfit.",
            "Each layer pays a KL term for whatever it learns, and wiggles that follow noise cost "
            "more than they earn.",
        ),
    ),
    "sparse": Question(
        "A sparse GP has 18 inducing points. A deep GP has three layers with 6 each. Which fits "
        "the step better?",
        right(
            "The deep GP, which beats the exact GP too.",
            "Each layer has only a smooth S to draw, and six points are enough for that.",
        ),
        wrong(
            "The sparse GP, since a chain is limited by its six-point links.",
            "Each link is limited to a simple function, but a composition of simple functions "
            "need not be simple.",
        ),
        wrong(
            "Neither: both have 18 points, so they are about equal.",
            "In one layer, more points *add* bumps. In a stack, the layers' slopes *multiply*.",
        ),
    ),
    "real": Question(
        "On the motorcycle data, lesson 01's GP had error bars far too wide before the impact. "
        "Will our deep GP mend them?",
        right(
            "No: it too has one noise variance for all times.",
            "That band is nearly all $\\sigma^2$, which is set by the scatter after the impact. "
            "Warping $x$ does nothing to it.",
        ),
        wrong(
            "Yes: it can use a long lengthscale before the impact.",
            "That could flatten the mean there and shrink $V$. But the band is wide because of "
            "$\\sigma^2$, which is added afterwards.",
        ),
        wrong(
            "No: with only 133 rows, three layers will overfit badly.",
            "The step had only 50. A layer that is not needed can stay at the identity, where it "
            "costs nothing and does no harm.",
        ),
    ),
}
