from functools import partial

from dgpcourse.classroom import Question, right, wrong
from dgpcourse.lessons.nonlinear_multifidelity.figures import (
    graphical_model,
    kernel_terms,
    propagation,
)
from dgpcourse.lessons.nonlinear_multifidelity.fits import four_pairs, surface
from dgpcourse.lessons.nonlinear_multifidelity.studies import three_kernels

QUESTIONS = {
    "resembles": Question(
        "A multi-fidelity deep GP feeds the cheap level's output into a second GP. Which simpler "
        "model does it resemble?",
        right(
            "AR(1), with the link between levels made nonlinear.",
            "On Forrester's pair, below, the second GP learns a nearly straight link, as AR(1) "
            "would. Switch to the waves, and it bends.",
        ),
        wrong(
            "A separate deep GP for each level, fitted side by side.",
            "Each level is *one* ordinary GP layer. The depth comes from stacking the levels, and "
            "separate models would share nothing.",
        ),
        wrong(
            "Linear regression of the expensive runs on the cheap ones.",
            "That has one slope for every $x$ and every cheap value. It is a special case of "
            "AR(1), and fails on the waves for the same reason.",
        ),
        experiment=partial(surface, pair="linear_a"),
    ),
    "covariance": Question(
        "The second GP needs a kernel over both $x$ and the cheap value $f$. What do you expect of "
        "that covariance?",
        right(
            "It combines three kernels or more, and they define the model.",
            "One says how the link bends, one how it changes with $x$, and one what is added. The "
            "switches below turn one model into another.",
        ),
        wrong(
            "It can never be negative, since it is built from kernels.",
            "The straight term $f f'$ is a valid kernel, and is negative whenever the two cheap "
            "values have opposite signs. Below, peaks and troughs move in opposition.",
        ),
        wrong(
            "It is zero between inputs that are far apart in $x$.",
            "Distant inputs with similar *cheap values* stay correlated. That is how one wave "
            "teaches the model about the next.",
        ),
        wrong(
            "It is a straight trend in the cheap value, plus a GP: universal kriging.",
            "That is the straight term alone, with which the experiment starts. It is AR(1) again, "
            "and cannot fit the waves.",
        ),
        experiment=partial(kernel_terms, curved=False, straight=True, varying=False),
    ),
    "straight": Question(
        "The curved term can imitate a straight line. Is there any point in keeping the straight "
        "term as well?",
        right(
            "Yes: a link that really is straight is then learned from fewer runs.",
            "The curved term must be shown a line point by point. The straight term needs only its "
            "slope.",
        ),
        wrong(
            "No: a term that adds no new functions cannot change the fit.",
            "A prior says which functions are *likely*, as well as which are possible. With five "
            "runs, that decides the answer.",
        ),
        wrong(
            "No: it drags curved links towards a line, and ruins those fits.",
            "Its size $A$ is learned, so the data can turn it down. The waves are hardly affected.",
        ),
        experiment=three_kernels,
    ),
    "cost": Question(
        "The cheap level is uncertain between its runs. Compared with AR(1), what does a nonlinear "
        "link cost you?",
        right(
            "The predictive distribution has no closed form.",
            "A Gaussian that passes through a curve comes out lopsided, as below.",
        ),
        right(
            "More computation, to carry uncertainty through the link.",
            "The integral has to be sampled or approximated, and there are more hyperparameters "
            "to learn.",
        ),
        wrong(
            "Nothing, since a GP of a GP is still a GP.",
            "*Sums* and *multiples* of GPs are GPs, so AR(1) is one. A composition is not.",
        ),
        wrong(
            "Error bars that are necessarily wider.",
            "A link that fits leaves less unexplained. On the waves, the band is far narrower than "
            "AR(1)'s.",
        ),
        experiment=partial(propagation, mean=0.0),
    ),
    "hidden": Question(
        "Now stack three levels. A deep GP's *hidden* values are those that one layer hands to the "
        "next. What are they here?",
        right(
            "The outputs of the two lower levels.",
            "They are hidden only between runs. Each lower level has data of its own, which pin "
            "its layer down.",
        ),
        wrong(
            "The input $x$, which is the lowest fidelity.",
            "$x$ is known exactly, and is not a fidelity. It is the question that every level "
            "answers.",
        ),
        wrong(
            "Features with no meaning, invented during training.",
            "That is true of an ordinary deep GP. Here each layer must match a simulator, so you "
            "can plot it in that simulator's units.",
        ),
        experiment=graphical_model,
    ),
    "when": Question(
        "When is the deep GP worth its extra cost?",
        right(
            "The form of the link is unknown.",
            "With a straight term in its kernel it can still find a linear link, so it is a "
            "reasonable hedge.",
        ),
        right(
            "AR(1) fails its checks on held-out runs.",
            "Switch to the waves or the spikes, where AR(1) does about as badly as the GP alone.",
        ),
        wrong(
            "Always, because it contains AR(1) as a special case.",
            "Containing the right model is not the same as finding it from five runs. When the "
            "link is linear, as below, the freedom buys nothing.",
        ),
        wrong(
            "Never, because a few runs cannot teach a function of two inputs.",
            "They can if that function is simple. Fourteen runs are too few for eight waves, and "
            "plenty for one parabola.",
        ),
        experiment=partial(four_pairs, pair="linear_a"),
    ),
}
