from dgpcourse.classroom import Question, right, wrong

QUESTIONS = {
    "composition": Question(
        "Draw $f_1$ and $f_2$ from the same smooth GP. What will $f_2(f_1(x))$ look like?",
        right(
            "Busy in some places and calm in others.",
            "Where $f_1$ is steep it races through $f_2$'s wiggles. Where $f_1$ is flat it "
            "lingers at one value of $f_2$.",
        ),
        wrong(
            "Like a draw from one GP with a shorter lengthscale.",
            "That would be equally busy everywhere. Here the pace is set by the slope of $f_1$, "
            "which changes from place to place.",
        ),
        wrong(
            "Smoother than either, because each layer smooths the one before.",
            "A layer does not average its input. It looks each value up in a new curve, and that "
            "can add wiggles as easily as remove them.",
        ),
        wrong(
            "About twice as tall, because the two variances add.",
            "Variances add when functions are *added*. Here every output is a value of $f_2$, so "
            "it has $f_2$'s variance.",
        ),
    ),
    "knots": Question(
        "The first layer happens to give $h_1(-1) = h_1(2)$. After ten more layers, what can you "
        "say about $y(-1)$ and $y(2)$?",
        right(
            "They are exactly equal.",
            "Layer 2 receives the same number twice, so it returns the same number twice, and so "
            "does every layer after it.",
        ),
        wrong(
            "They are close, but each layer's randomness pushes them a little further apart.",
            "The randomness chooses a *function*, once. It is not fresh noise for each point, and "
            "a function gives equal inputs equal outputs.",
        ),
        wrong(
            "They are nearly independent, because −1 and 2 are several lengthscales apart.",
            "That is how one GP reasons. Later layers never see $x$: they measure distance in $h$, "
            "and there it is zero.",
        ),
    ),
    "gaussian": Question(
        "In a two-layer deep GP with zero means and this lesson's kernel, which are Gaussian?",
        right(
            "One output $y(x)$, on its own.",
            "Whatever $h$ turns out to be, $f_2(h)$ is $\\mathcal N(0, s^2)$. Averaging identical "
            "Gaussians gives that Gaussian.",
        ),
        right(
            "The pair $y(x), y(x')$, once you are told the hidden values.",
            "With its inputs known, the last layer is an ordinary GP. Lesson 04 builds a whole "
            "training method on this.",
        ),
        wrong(
            "The pair $y(x), y(x')$, since each of the two is Gaussian.",
            "Gaussian margins do not make a Gaussian pair. Their correlation is itself random, so "
            "the pair is a *mixture* of Gaussians.",
        ),
        wrong(
            "The difference $y(x) - y(x')$, since differences of Gaussians are Gaussian.",
            "That holds only for *jointly* Gaussian variables. This difference is usually tiny and "
            "occasionally large: a sharp peak, with heavy tails.",
        ),
    ),
    "width": Question(
        "You give the hidden layer 100 independent outputs, and scale the next layer's lengthscale "
        "to match. What happens to the deep GP?",
        right(
            "It becomes almost an ordinary GP again.",
            "The next layer sees an average of 100 squared gaps, which hardly varies from draw to "
            "draw. A kernel matrix that is not random is what makes a GP.",
        ),
        wrong(
            "It moves further from Gaussian, because it has more random parts.",
            "Many independent random parts average out. It is the *narrow* layer whose luck shows.",
        ),
        wrong(
            "It ties more inputs together, since there are more outputs that could coincide.",
            "Two inputs are tied only if *all* the outputs coincide at once, which extra width "
            "makes rarer.",
        ),
    ),
    "collapse": Question(
        "With $s = \\ell = 1$, each layer's slope has mean square 1, so the mean square slope of "
        "the whole stack is 1 at any depth. What does a typical draw look like after 12 layers?",
        right(
            "Almost flat nearly everywhere.",
            "A product of twelve numbers is tiny if any few of them are. The mean square is held "
            "up by rare, enormous slopes that a typical point never has.",
        ),
        wrong(
            "About as steep as after one layer.",
            "The *mean* square is the same, but this distribution is so lopsided that its mean "
            "says almost nothing about a typical draw.",
        ),
        wrong(
            "Like white noise, because every layer adds wiggles.",
            "That is the opposite failure. It needs steeper layers: $s/\\ell$ above about 1.9.",
        ),
    ),
}
