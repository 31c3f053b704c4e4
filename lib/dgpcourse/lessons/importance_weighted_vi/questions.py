from dgpcourse.classroom import Question, right, wrong
from dgpcourse.lessons.importance_weighted_vi.figures import broken_bound

QUESTIONS = {
    "deep_alone": Question(
        "You fit lesson 04's deep GP to the letters, with as many points as you like. What does it "
        "predict through the middle of the D?",
        right(
            "One broad hump, centred on the empty space.",
            "With plenty of data it becomes sure of $f$. All that is left is the noise, which is "
            "one Gaussian, stretched to cover both strokes.",
        ),
        wrong(
            "Two peaks, since a deep GP is not Gaussian.",
            "Its *doubt about $f$* is not Gaussian, but data remove that doubt. Each draw of $f$ "
            "still has one value at each $x$.",
        ),
        wrong(
            "One sharp peak, on whichever stroke has more points.",
            "The other stroke's points would then be almost impossible, and the likelihood "
            "punishes that far more than it punishes vagueness.",
        ),
        wrong(
            "Two peaks, but only once it has three or more layers.",
            "However many functions you compose, the result is one function, with one value at "
            "each $x$.",
        ),
    ),
    "adding": Question(
        "You add $w$ to $x$, so that $y = f(x + w)$, and $f$ is level over a wide stretch. How "
        "much does $w$ spread $y$ in the middle of that stretch?",
        right(
            "Hardly at all, whatever the data there may need.",
            "Moving sideways on level ground changes nothing. Adding ties the spread to the slope; "
            "concatenating leaves them free of each other.",
        ),
        wrong(
            "As much as anywhere, since $w$ has the same prior everywhere.",
            "The prior is the same, but it reaches $y$ only through $f$. A small $w$ changes $y$ "
            "by about $f'(x)\\,w$.",
        ),
        wrong(
            "More than anywhere, since $x$ tells us least about $y$ there.",
            "A level $f$ means that $y$ does not depend on the input, so noise in the input cannot "
            "reach it.",
        ),
    ),
    "more_samples": Question(
        "You keep the model and a broad proposal fixed, and raise $R$ from 1 to 100. What happens "
        "to the expected value of the bound?",
        right(
            "It rises towards $\\log p(y \\mid x)$, and never passes it.",
            "The average weight scatters less and less about $p(y \\mid x)$, so the logarithm "
            "takes less and less from it.",
        ),
        wrong(
            "It stays the same, and only its estimate gets less noisy.",
            "That is true of lesson 04's draws, which were averaged *outside* the logarithm. These "
            "are averaged inside it.",
        ),
        wrong(
            "It rises without limit, as the best draw gets ever luckier.",
            "The best weight does grow, but it is divided by $R$. Jensen's inequality holds for "
            "every $R$.",
        ),
        wrong(
            "It falls, because more of the draws land in poor places.",
            "The *fraction* of poor draws is the same. Inside the logarithm each costs little, as "
            "long as another draw is good.",
        ),
    ),
    "fresh_draws": Question(
        "It is easier to program a fresh draw of the hidden layer for each of a row's $R$ samples. "
        "What does that do to the objective?",
        right(
            "It can rise above the log evidence, so it is no longer a bound.",
            "Each row can now pick whichever draw of the function suits it, as if it had a "
            "function of its own. That is a different model.",
        ),
        wrong(
            "Its mean is the same, since each sample's distribution is the same.",
            "That would hold for a sum. But the logarithm of a sum depends on how its terms vary "
            "*together*.",
        ),
        wrong(
            "It becomes a tighter bound, since more is averaged inside the logarithm.",
            "It does become larger. But the function belongs to all the rows at once, so one row "
            "may not average over it alone.",
        ),
        wrong(
            "It becomes a looser bound, since the extra draws add noise.",
            "More independent draws make the average weight *less* noisy, so the objective rises.",
        ),
        experiment=broken_bound,
    ),
    "which_model": Question(
        "One GP layer, given $x$ and $w$, is fitted to two well-separated branches. Where does it "
        "go wrong?",
        right(
            "It leaves a thin haze of probability between the branches.",
            "A smooth $f$ must pass through every value on its way from one branch to the other, "
            "and some values of $w$ land there.",
        ),
        wrong(
            "It has one peak, since a GP turns a Gaussian $w$ into a Gaussian $y$.",
            "Only a *linear* function does that. A GP draw bends, and each level stretch makes a "
            "peak.",
        ),
        wrong(
            "It gives the branches equal shares, since $w$'s prior is symmetric.",
            "$f$ can cross from one branch to the other at any value of $w$, and where it crosses "
            "sets the shares.",
        ),
        wrong(
            "It cannot predict, since the encoder needs $y$ to find $w$.",
            "The encoder is used only in training. A new row's $w$ comes from the prior.",
        ),
    ),
}
