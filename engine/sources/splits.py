"""The names that people give to the parts of a data set."""

import re
from typing import Literal

# WHOLE is data that is not split.
Split = Literal["train", "validation", "test", "whole"]
TRAIN: Split = "train"
VALIDATION: Split = "validation"
TEST: Split = "test"
WHOLE: Split = "whole"

SPLIT_WORDS: dict[str, Split] = {
    **dict.fromkeys(["train", "training", "trainset", "trainingset", "trainval", "trn"], TRAIN),
    **dict.fromkeys(["val", "valid", "validate", "validation", "valset", "dev"], VALIDATION),
    **dict.fromkeys(["test", "testing", "testset", "t10k", "eval", "evaluation", "holdout"], TEST),
}


def words_of(name: str) -> list[str]:
    """A name's words and numbers in lower case: `trainX2` gives train, x and 2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=^[XxYy])(?=train|test|val)", " ", name)
    return re.findall(r"t10k|idx\d|\d+|[^\W\d_]+", spaced.casefold())


def split_of(name: str) -> Split | None:
    """The split that a file's or folder's name speaks of, if it speaks of just one."""
    found = {SPLIT_WORDS[word] for word in words_of(name) if word in SPLIT_WORDS}
    return found.pop() if len(found) == 1 else None
