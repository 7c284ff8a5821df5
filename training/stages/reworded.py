"""The formality classifier once more, with the written rewrites beside the rated sentences. Neither paper has this.

The ratings hold no reviews, so from them alone a classifier takes any opinion ("The staff are awful.") for informal.
Here it also meets opinions in each register, and plainly typed ones, which count mostly as neither.
"""

import random
import re

from training.contrasts import Example
from training.loop import draw
from training.run import Run
from training.stages import classifiers
from training.stages.written import groups

SHARED = True
LABELS = {"informal": [0.92, 0.03, 0.05], "formal": [0.08, 0.75, 0.17]}
PLAIN = [0.3, 0.2, 0.5]


class Config(classifiers.Config):
    written: int = 6000  # sentences
    plain: int = 3000


def run(run: Run, config: Config) -> None:
    generator = random.Random(run.seed)
    written: list[Example] = [
        (text, LABELS[styles[-1]])
        for versions in groups(run)
        for styles, text in versions.items()
        if styles and styles[-1] in LABELS
    ]
    opinions = [
        each for each in run.sentences if each.axis == "sentiment" and each.origin in ("yelp", "imdb", "amazon")
    ]
    plain = [each for each in opinions if re.fullmatch(r"[A-Z][\w ,]+\.", each.text)]
    examples = classifiers.examples_for(run, config, "formality") + draw(written, config.written, generator)
    examples += [(each.text, PLAIN) for each in classifiers.by_origin(plain, config.plain, generator)]
    classifiers.train(run, config, "formality", examples)
