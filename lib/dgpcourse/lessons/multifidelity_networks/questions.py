from dgpcourse.classroom import Question, right, wrong
from dgpcourse.lessons.multifidelity_networks import figures

QUESTIONS = {
    "resembles": Question(
        "One network learns the cheap simulator. A second takes $x$ and the first's output, and "
        "predicts the expensive simulator, through a linear branch and a nonlinear branch side by "
        "side. Which model is the whole most like?",
        right(
            "A network shaped like AR(1), with a nonlinear link.",
            "The linear branch is $\\rho f_\\text{low}$ plus a trend. The nonlinear branch adds "
            "what that leaves out. Below, switch the link to see each branch take its turn.",
        ),
        wrong(
            "A deep GP at each level, with weights for kernels.",
            "A GP is a distribution over functions. Each network here is a single function, with "
            "one trained value for each weight.",
        ),
        wrong(
            "Linear regression of the high level on the low one.",
            "That is the linear branch alone. Below, choose the nonlinear link to see how much "
            "of the work the other branch can do.",
        ),
        wrong(
            "A separate network for each level, averaged at the end.",
            "An average would drag the answer towards the cheap simulator's errors. The low "
            "prediction is an *input*, which the second network may rescale, flip or ignore.",
        ),
        experiment=figures.branches,
    ),
    "cost": Question(
        "The composite network can learn links that AR(1) cannot. What do you pay for that?",
        right(
            "More computation: hundreds of weights, found by iteration.",
            "AR(1) has a handful of hyperparameters, and given those, a formula. The network has "
            "no formula, and where it ends up depends on where it starts.",
        ),
        right(
            "No error bars.",
            "Each curve below is a complete answer. None says that it is guessing in the grey "
            "stretch, where there are no data.",
        ),
        wrong(
            "Nothing, since it contains AR(1) as a special case.",
            "It contains a linear *link*. It does not contain AR(1)'s distribution over "
            "functions, which is where the error bars came from.",
        ),
        wrong(
            "Error bars that are necessarily wider.",
            "A more flexible model often should be less sure. This one is neither sure nor "
            "unsure: it returns one number for each input.",
        ),
        experiment=figures.restarts,
    ),
    "covariance": Question(
        "AR(1) and the deep GP were each defined by a covariance. What is the composite network's?",
        right(
            "There is none to write down.",
            "A covariance describes how two *random* values vary together, and nothing in a "
            "trained network is random. To get one, make some weights random, as on the right.",
        ),
        wrong(
            "It is zero, so the predictions are certain.",
            "Zero would be a claim to know the function exactly. The network makes no claim about "
            "its errors, and in the grey stretch they are large.",
        ),
        wrong(
            "Some function that can never be negative.",
            "There is no such function here. Nor is that a rule for covariances: two values that "
            "move in opposite directions have a negative one.",
        ),
        wrong(
            "That of a trend plus a GP (universal kriging), with the linear branch as the trend.",
            "In universal kriging the covariance belongs to the GP, not to the trend. Here a "
            "fixed function has taken the GP's place.",
        ),
        experiment=figures.error_bars,
    ),
    "when": Question(
        "When should you reach for a multi-fidelity network?",
        right(
            "There is much data, and the link is complicated.",
            "A network can put a sharp bend exactly where it is needed, once there are enough "
            "expensive runs to show it where.",
        ),
        right(
            "The simpler families have failed their checks.",
            "They come with error bars and have less to tune, so they go first. Held-out points "
            "will tell you when they are not enough.",
        ),
        wrong(
            "Always, since a network can approximate any function.",
            "That says that good weights exist. It does not say that five runs will find them: "
            "look at the left-hand end of the curves below.",
        ),
        wrong(
            "Never, since it has more weights than you have runs.",
            "The penalty, not the count of weights, sets how freely it bends. Below, the network "
            "has over 600 weights, and far fewer runs.",
        ),
        experiment=figures.amount_of_data,
    ),
    "physics": Question(
        "We simulate a soil with the wrong parameters, measure the true soil at four points, and "
        "add the flow equation to the loss, with its parameters free. What will training find?",
        right(
            "The true curve, and the true parameters as well.",
            "Only the true soil has a solution that carries the measured flux through all four "
            "points. That holds for exact measurements: try noisy ones below.",
        ),
        wrong(
            "The simulation's parameters, since most of the data came from there.",
            "The equation is imposed on the high level alone. The simulation lends a shape, and "
            "has no vote on the parameters.",
        ),
        wrong(
            "The true curve, but any parameters, since the network can bend to suit them.",
            "It can bend to suit the equation with any parameters, but then it misses the "
            "measurements. It must satisfy both at once.",
        ),
        experiment=figures.soil,
    ),
}
