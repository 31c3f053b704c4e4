from dgpcourse.classroom import Question, right, wrong

QUESTIONS = {
    "units": Question(
        "A GP scores a log-likelihood of −2 on lengths in metres. You convert every length to "
        "millimetres and fit it again. What does it score?",
        right(
            "About −8.9, because each density is divided by 1,000.",
            "The same probability is spread over 1,000 times as many units, and "
            "$\\log 1000 = 6.9$. Every rival drops by 6.9 too, so leads are unchanged.",
        ),
        wrong(
            "Still −2, because the model and its predictions are the same.",
            "The *probabilities* are the same. But a density is probability per unit of $y$, and "
            "the unit has shrunk.",
        ),
        wrong(
            "About −2,000, because each error is 1,000 times as large.",
            "The predicted standard deviation grows with the error, so their ratio stays put. It "
            "is the RMSE that is multiplied by 1,000.",
        ),
        wrong(
            "About +4.9, because the lengths are now more finely resolved.",
            "The shift has the other sign. A wider bell of the same area must be lower.",
        ),
    ),
    "networks": Question(
        "The training inputs have a gap in the middle. Which methods will widen their band there?",
        right(
            "The two that sample the weights, SGLD and HMC.",
            "To bend in the gap and still meet the data on both sides, several weights must move "
            "together. A chain of samples can do that.",
        ),
        wrong(
            "The two that give each weight a variance, VI and PBP.",
            "Their weights vary *independently*. Any spread that they allowed in the gap would "
            "spill onto the data beside it, so training removes it.",
        ),
        wrong(
            "All five, since all are Bayesian and the gap holds no data.",
            "The exact posterior would. But these are approximations to it, and being uncertain "
            "between two clusters is one of the first things that they lose.",
        ),
        wrong(
            "None, since a network has no kernel to measure distance from the data.",
            "It needs none. Many settings of the weights fit the data and disagree in the gap, "
            "and averaging over them widens the band.",
        ),
    ),
    "newcomers": Question(
        "On nine data sets, model A's average rank beats B's by just over the critical "
        "difference. You add ten dreadful models, which come last every time. What happens?",
        right(
            "The gap is the same, but no longer counts as real.",
            "A and B keep their ranks, but the critical difference grows with $k$: the test must "
            "guard against a fluke in any of many more pairs. Choose the field beforehand.",
        ),
        wrong(
            "Nothing, since neither A's scores nor B's have changed.",
            "Their scores and ranks are unchanged. The threshold is not: it depends on how many "
            "models are in the field.",
        ),
        wrong(
            "The gap counts for more, since there are more results behind it.",
            "More *data sets* would add evidence about A and B. More models add only more "
            "chances for some pair to differ by luck.",
        ),
    ),
    "slope": Question(
        "The histogram of a model's $u$ is a slope: tall near 0, and falling steadily towards 1. "
        "What is wrong with the model?",
        right(
            "Its predictions are too high.",
            "A small $u$ means that little of the prediction lies below the target. So the "
            "targets keep falling short of what was predicted.",
        ),
        wrong(
            "Its predictions are too low.",
            "It is the *targets* that are low. Predictions that were too low would leave most of "
            "their probability below the target, and $u$ near 1.",
        ),
        wrong(
            "Its intervals are too narrow.",
            "Then targets would escape on *both* sides, and the histogram would be tall at both "
            "ends.",
        ),
        wrong(
            "Its intervals are too wide.",
            "Then targets would seldom reach either tail, and the histogram would be a hump in "
            "the middle.",
        ),
    ),
    "ties": Question(
        "Wine is scored in whole numbers. A model with a latent input beats the GP clearly, "
        "with no better RMSE. What has it most likely learned?",
        right(
            "That the scores are whole numbers.",
            "It can put a narrow spike of density on each integer, and the narrower the spikes, "
            "the higher it scores. That says nothing about which wine is good.",
        ),
        wrong(
            "Which chemicals make a wine taste good.",
            "That would move its mean towards the targets, and the RMSE would fall.",
        ),
        wrong(
            "The test targets, leaked through its latent input.",
            "In prediction $w$ is drawn from its prior, so the model never sees a test target. "
            "The score is honestly computed; it just rewards something dull.",
        ),
    ),
}
