from dgpcourse.classroom import Question, right, wrong

QUESTIONS = {
    "copies": Question(
        "By mistake, every row of a table has been pasted in twice. You cross-validate a GP on it. "
        "What happens to its score?",
        right(
            "It looks far better than the model is.",
            "Most held-out rows have a twin among the training rows, so the model has seen the "
            "answer. Twins that agree exactly also persuade it that there is no noise.",
        ),
        wrong(
            "Nothing, since the copies add no information.",
            "They add none about the function. But they carry the held-out answers into the "
            "training rows, and that is what the score then measures.",
        ),
        wrong(
            "It stays the same, but its margin becomes narrower.",
            "The margin does count each row twice. The larger harm is to the score itself, "
            "because a row is no longer unseen when its twin is in the training set.",
        ),
        wrong(
            "It gets worse, because the model overfits the copies.",
            "The model does overfit, and will do worse on new rows. But the held-out rows are "
            "copies too, so this test rewards the overfitting.",
        ),
    ),
    "margin": Question(
        "On 15 held-out rows, model A leads model B by 0.4 nat a row, with a margin of 0.8. "
        "What have you learned?",
        right(
            "These rows cannot tell you which is better.",
            "Anything from B leading by 0.4 to A leading by 1.2 fits what you saw. Choose on other "
            "grounds, such as simplicity, or get more rows.",
        ),
        wrong(
            "A is better, since both met exactly the same rows.",
            "A did better on these 15. The margin says that another 15 could easily reverse that.",
        ),
        wrong(
            "The two models are equally good, to all intents.",
            "Failing to find a difference is not finding that there is none. A could be ahead by "
            "a whole nat, which is a great deal.",
        ),
        wrong(
            "You need more folds, which would narrow the margin.",
            "Each row is held out once however many folds there are. It takes more rows to narrow "
            "the margin.",
        ),
    ),
    "curve": Question(
        "A model's 50% intervals hold 25% of many held-out rows, and its 95% intervals hold 70%. "
        "What is wrong?",
        right(
            "It is more certain than its errors justify.",
            "The truth falls outside more often than promised, so the model is **overconfident**. "
            "Its curve sags below the diagonal.",
        ),
        wrong(
            "It is more cautious than its errors justify.",
            "A cautious model's intervals are too wide, and hold *more* rows than they promise.",
        ),
        wrong(
            "Its RMSE must be large, whatever its intervals do.",
            "Calibration compares the errors with the intervals. Tiny errors still miss if the "
            "intervals are tinier.",
        ),
    ),
}
