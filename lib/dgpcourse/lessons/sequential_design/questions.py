from dgpcourse.classroom import Question, right, wrong
from dgpcourse.lessons.sequential_design import figures

QUESTIONS = {
    "strategy": Question(
        "Two players each play sixty of these games, choosing their inputs equally cleverly. One "
        "buys six expensive runs. The other buys fifty cheap ones, and then one expensive run at "
        "the best of them. Who ends nearer the maximum, on average?",
        right(
            "The cheap player, though now and then they pick the wrong hill.",
            "The hard part is finding the right hill among several, and a biased map is good "
            "enough for that unless two hills are nearly level.",
        ),
        wrong(
            "The expensive player, because only expensive runs count towards the score.",
            "Only they score, but any run can inform. Six points are too few to see every hill.",
        ),
        wrong(
            "The cheap player in every game, because fifty runs average the error away.",
            "The error is a bias, not noise. Fifty runs find the *cheap* function's maximum very "
            "precisely, and sometimes that is on the wrong hill.",
        ),
        wrong(
            "Neither, because the same budget buys the same amount of information.",
            "Price measures computing time. Here a run at a tenth of the price tells you most of "
            "what an expensive one would.",
        ),
        experiment=figures.strategies,
    ),
    "greedy": Question(
        "Set $\\beta = 0$, so that each run goes where the GP's mean is highest. The function has "
        "three hills, and the two starting runs are nowhere near the tallest. What happens?",
        right(
            "It stays beside the better starting run, and never leaves.",
            "Far from the data the mean falls back to the prior's, which is lower than the value "
            "in hand. Nothing ever gives it a reason to look.",
        ),
        wrong(
            "It finds the tallest hill in the end, because each run improves the GP.",
            "A run improves the GP only near that run. More runs in one place say nothing about "
            "a hill several lengthscales away.",
        ),
        wrong(
            "It spreads its runs evenly, because the uncertainty no longer guides it.",
            "Uncertainty is what spreads the runs out. An even spread is what a very *large* "
            "$\\beta$ gives.",
        ),
        experiment=lambda: figures.optimism(root_beta=0.0, done=14),
    ),
    "combine": Question(
        "At some $x$ the cheap GP, with its allowance $\\zeta$, says that $f_\\text{high}(x)$ "
        "is at most 1.2. The expensive GP has no run nearby, and says at most 2.4. Which bound do "
        "you use?",
        right(
            "1.2, the smaller of the two.",
            "If both statements hold, the stronger one holds. Cheap runs have ruled this input "
            "out, and no expensive run was needed.",
        ),
        wrong(
            "2.4, the larger, since the method is meant to be optimistic.",
            "Optimism means the best value that is still *possible*. The cheap level has shown "
            "that 2.4 is not.",
        ),
        wrong(
            "2.4, since the expensive level is the one to trust.",
            "Its runs are the ones to trust, but it has none here. The 2.4 is its ignorance, and "
            "the cheap level's error has already been paid for by $\\zeta$.",
        ),
        wrong(
            "Something in between, weighted by each GP's precision.",
            "That is how to merge two *estimates* with independent errors. These are ceilings, "
            "and nothing under the lower ceiling can touch the higher.",
        ),
        experiment=figures.two_bounds,
    ),
    "level": Question(
        "The combined bound has chosen $x$. When is it time to pay for the expensive run there?",
        right(
            "When the cheap GP is already sure of the cheap function there.",
            "Then another cheap run could not lower the bound. What doubt remains is about the "
            "gap between the levels, and only an expensive run can remove it.",
        ),
        wrong(
            "When the expensive GP is very unsure of the expensive function there.",
            "It is unsure almost everywhere, so this rule would spend the budget at once, on "
            "inputs that a cheap run could have ruled out.",
        ),
        wrong(
            "When the cheap GP is very unsure, so that it cannot be relied on there.",
            "That doubt comes from a lack of cheap runs, and costs 1 to remove.",
        ),
        wrong(
            "In every eleventh round, so that the two levels get equal shares of the budget.",
            "A timetable ignores what has been learned. Early on nearly every run should be "
            "cheap, and near the end nearly none.",
        ),
        experiment=lambda: figures.round_by_round(start=3),
    ),
    "ratio": Question(
        "With a cheap run at a tenth of the price, MF-GP-UCB comes within 1% of this maximum for "
        "about half of GP-UCB's cost. Now let a cheap run cost *half* as much as an expensive one.",
        right(
            "MF-GP-UCB now costs more than GP-UCB does.",
            "Its twenty starting runs alone cost ten expensive ones, and GP-UCB has usually "
            "finished by then.",
        ),
        wrong(
            "It still wins narrowly, since it can always ignore the cheap level.",
            "It has no rule for ignoring it. It starts with cheap runs, and asks the cheap level "
            "first, whatever the price.",
        ),
        wrong(
            "It wins by as much as before, since it needs as few expensive runs.",
            "It does need few, but the cheap runs are on the bill too, and now make up most of it.",
        ),
        experiment=lambda: figures.cost_ratio(ratio=2),
    ),
    "misleading": Question(
        "A sign has slipped, and $f_\\text{low} = -f_\\text{high}$. What does MF-GP-UCB do?",
        right(
            "It wastes runs in the valleys, widens $\\zeta$, and then finds the maximum.",
            "Each surprise widens the allowance, until the cheap bound no longer hides the hills "
            "and the expensive GP takes over.",
        ),
        wrong(
            "It learns to flip the sign, and is as quick as with a helpful cheap level.",
            "Lesson 09 has a model that could. Here the GPs are independent, linked only by a "
            "limit on their distance.",
        ),
        wrong(
            "It settles at the minimum of the expensive function, and reports that.",
            "It does go there first, and with $\\zeta$ fixed at zero it would be trapped. But it "
            "compares the levels, and sees them disagree.",
        ),
        experiment=lambda: figures.round_by_round(misleading=True),
    ),
}
