"""Descriptions of the lines of a task, for completion and hover."""

from featc.compiler.inheritance import ResolvedModule
from featc.phonology.window_task import LETTER_CODES

KEYWORD_DESCRIPTIONS = {
    "data": "the table or text to train on",
    "predict": "the target column and the input columns, or the width of a window",
    "test": "a table to test on, instead of a split",
    "ratings": "a table of the inputs, a candidate answer and its `rating`, for a wug test",
    "split": "the share or the part of the data to train on",
    "folds": "the number of folds of cross-validation",
    "holdout": "the phonemes to hold out of training, one at a time",
    "sizes": "the numbers of rows to train on",
    "group": "the columns whose values stay on one side of each split",
    "systems": "the feature systems to compare",
    "templates": "the templates to compare, for a perceptron",
    "letters": "the letter codes to compare, for a window task",
    "hidden": "the sizes of a perceptron's hidden layer, or a transducer's recurrent units in each direction",
    "layers": "the numbers of hidden layers, for a window task",
    "seeds": "the random seeds of the initial weights and of the split",
    "network": "the kind of network",
    "recipe": "how the network is trained",
    "threshold": "the gradient size at which the classic recipe stops",
    "reference": "published scores to print beside a system's",
    "note": "text to print under the results",
}
_VALUE_DESCRIPTIONS = {
    "network": {
        "perceptron": "one hidden layer over the slots of a template",
        "transducer": "a recurrent network that copies and edits a word of any length",
    },
    "recipe": {
        "default": "Rprop on all rows at once",
        "classic": "a perceptron with logistic units and squared error, trained to a threshold",
        "adam": "a transducer trained by Adam in minibatches, for large tables",
    },
    "letters": dict.fromkeys(LETTER_CODES, "a letter code"),
}


def describe_values(keyword: str, module: ResolvedModule | None) -> dict[str, str]:
    """Return a description of each name that the task line `keyword` accepts in `module`."""
    if module and keyword == "systems":
        return dict.fromkeys(module.systems, "a feature system")
    if module and keyword == "templates":
        return dict.fromkeys(module.templates, "a template")
    return _VALUE_DESCRIPTIONS.get(keyword, {})
