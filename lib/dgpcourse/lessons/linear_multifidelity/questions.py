from functools import partial

from dgpcourse.classroom import Question, right, wrong
from dgpcourse.lessons.linear_multifidelity.figures import (
    cheap_runs,
    low_against_high,
    meshes,
    prior,
)
from dgpcourse.lessons.linear_multifidelity.studies import budget, families, trust

QUESTIONS = {
    "mesh": Question(
        "She tries an even coarser mesh, of 8 cells, and runs it at a thousand heater positions. "
        "How do those results differ from the fine mesh's?",
        right(
            "By a smooth function of the heater's position.",
            "The solver makes the same mistake whenever it is asked the same question, and a "
            "similar mistake for a similar one. A smooth error can be learned.",
        ),
        wrong(
            "By random noise, which a thousand runs average away.",
            "Nothing in the solver is random. More cheap runs only trace the wrong curve more "
            "exactly.",
        ),
        wrong(
            "By a constant, which one expensive run would reveal.",
            "The error depends on how the heater and the fins fall among the mesh's nodes, so it "
            "changes as the heater moves. Here it even changes sign.",
        ),
        experiment=partial(meshes, cells=8),
    ),
    "resembles": Question(
        "AR(1) is the simplest model that builds the expensive level out of the cheap one. Which "
        "familiar model would you expect it to resemble?",
        right(
            "Linear regression of high on low, with a GP for what is left.",
            "Plot one level against the other, as below. A slope explains most of it, and what it "
            "misses changes smoothly with $x$.",
        ),
        wrong(
            "One GP through all the runs, with the cheap ones counted as noisier.",
            "Noise averages out, but the cheap level's error does not. Sixty biased runs would "
            "agree with each other, and outvote the five good ones.",
        ),
        wrong(
            "A weighted average of two separate GPs, one for each level.",
            "An average lies between its parts. It cannot enlarge a feature of the cheap level, or "
            "turn it upside down.",
        ),
        experiment=low_against_high,
    ),
    "covariance": Question(
        "If $f_\\text{high} = \\rho f_\\text{low} + \\delta$, with independent GPs on the right, "
        "what is true of the covariance of the two levels?",
        right(
            "Two kernels and the scale $\\rho$ determine all of it.",
            "Every block of the matrix is a multiple of $k_\\text{low}$, and the expensive block "
            "has $k_\\delta$ added.",
        ),
        right(
            "Between the levels it is negative if $\\rho$ is.",
            "A cheap level that always points the wrong way is as useful as one that points the "
            "right way.",
        ),
        wrong(
            "It cannot be negative, because kernels are positive.",
            "A kernel must be positive *semidefinite*: no weighted sum of values may have a "
            "negative variance. Single entries can have either sign.",
        ),
        wrong(
            "Between the levels it is zero, because the two GPs are independent.",
            "It is $\\delta$ that is independent of $f_\\text{low}$. The expensive level contains "
            "$f_\\text{low}$, and that is how cheap runs can inform it.",
        ),
        experiment=partial(prior, rho=-1.2),
    ),
    "cost": Question(
        "What do you pay for using AR(1), compared with a GP on the expensive runs alone?",
        right(
            "One more GP for each level, with predictions in closed form.",
            "At fixed hyperparameters it is all linear algebra, quick enough to follow a slider.",
        ),
        right(
            "An assumption: that one scale factor links the levels.",
            "That assumption is what turns cheap runs into knowledge of the expensive level. "
            "Section 7 shows a pair for which it is false.",
        ),
        wrong(
            "Wider error bars, since the cheap level's uncertainty is added in.",
            "That uncertainty was there already. At fixed hyperparameters, an extra observation "
            "never widens a GP's band: try the slider.",
        ),
        wrong(
            "Nothing at all, since extra data can only improve a model.",
            "The extra rows take time, and $\\rho$ and a second kernel have to be learned. If the "
            "link is wrong, you have paid for nothing.",
        ),
        experiment=partial(cheap_runs, count=9),
    ),
    "markov": Question(
        "You have no expensive runs, and one exact cheap run at $x = 0.5$. Under AR(1), what do "
        "more cheap runs teach you about $f_\\text{high}(0.5)$?",
        right(
            "Nothing, wherever you put them.",
            "All that is still unknown there is $\\delta(0.5)$, and cheap runs know nothing of "
            "$\\delta$. Move the slider, and watch the band at the grey line.",
        ),
        wrong(
            "Something, if they are within a lengthscale of 0.5.",
            "Neighbours would help you to guess $f_\\text{low}(0.5)$, but you know that already.",
        ),
        wrong(
            "Everything, in the end, if you make enough of them.",
            "Even with the whole cheap curve known, the band keeps the full width of $\\delta$.",
        ),
        experiment=partial(cheap_runs, count=7, expensive=False),
    ),
    "trust": Question(
        "You choose $\\rho$ and the kernels by maximising the evidence, as in lesson 01, with five "
        "expensive runs. How often will the 95% band contain the truth?",
        right(
            "Clearly less than 95% of the time.",
            "The band treats the chosen hyperparameters as known, and five points cannot pin them "
            "down.",
        ),
        wrong(
            "About 95% of the time, since the GP's formulas are exact.",
            "They are exact *given* the hyperparameters. Those were guessed, from the same five "
            "points.",
        ),
        wrong(
            "Nearly always, since so few points must give a wide band.",
            "The width comes from $\\delta$'s fitted variance. A few points are easily explained "
            "by accident, and then that variance comes out small.",
        ),
        experiment=trust,
    ),
    "budget": Question(
        "You have 32 coins. A cheap run costs 1 and an expensive run costs 4. Which purchase gives "
        "the best prediction of the expensive level?",
        right(
            "Twelve cheap runs and five expensive ones.",
            "Each level gets about as many runs as its own part needs: the wiggly $f_\\text{low}$ "
            "many, and the gentle $\\delta$ a few.",
        ),
        wrong(
            "Eight expensive runs, as only that level matters.",
            "Eight runs must then find every wiggle by themselves, at four times the price.",
        ),
        wrong(
            "Twenty-four cheap runs and two expensive ones.",
            "The cheap curve is then known very well, but two points cannot tell $\\rho$ from "
            "$\\delta$.",
        ),
        experiment=partial(budget, expensive=5),
    ),
    "when": Question(
        "When is AR(1) the model to use?",
        right(
            "The expensive level is a multiple of the cheap one, plus something simple.",
            "Then a few expensive runs are enough to learn the multiple and the something.",
        ),
        wrong(
            "Only when the cheap level's values are close to the expensive ones.",
            "Forrester's cheap level is far out, in scale and in slope, and AR(1) does well on "
            "it. What counts is a simple link.",
        ),
        wrong(
            "Always, provided that the cheap level determines the expensive one.",
            "In the waves below, $x$ and the cheap value fix the expensive value exactly. But the "
            "link is a square, and no $\\rho$ describes it.",
        ),
        wrong(
            "Never, because biased runs can only contaminate accurate ones.",
            "The bias is modelled, by $\\rho$ and $\\delta$. Switch to the rod, and compare AR(1) "
            "with the GP alone.",
        ),
        experiment=partial(families, pair="nonlinear_a"),
    ),
}
