"""Choose the attention head that finds a sentence's style words, for each classifier.

As in B-GST (Sudhakar et al. 2019): for each head, delete the share gamma of the words that it attends to most from
[CLS], and keep the head whose deletions leave the classifier least sure of the sentence's style. The default recipe
deletes the top word alone for formality, since a quarter of a sentence's words change its formality whichever they are.
"""

import math
import random
from collections.abc import Sequence
from itertools import product
from statistics import fmean

import torch

from stylelab import words
from stylelab.rewards.models import RewardModels
from training.run import Run, Settings, log


class Config(Settings):
    sentences: int = 100  # for each axis
    gamma: float = 0.25
    words: int = 0  # if not 0, so many words are deleted, in place of the share gamma
    axes: list[str] = []  # by default, all


def without(text: str, deleted: Sequence[int]) -> str:
    """A text less some of its words."""
    spans = words.spans(text)
    for index in sorted(deleted, reverse=True):
        text = text[: spans[index][0]].rstrip() + text[spans[index][1] :]
    return text.strip()


def run(run: Run, config: Config) -> None:
    bundle, generator = run.bundle, random.Random(run.seed)
    models = RewardModels(bundle, run.device)
    for axis in config.axes or run.axes:
        classifier, styles = models.classifier(axis), run.axes[axis]
        chosen = []
        for index, style in enumerate(styles):  # as many of each, whatever their shares of the corpus
            pool = sorted({each.text for each in run.of_style(style)})
            pool = [text for text in pool if len(text) < 80] or pool
            count = min(math.ceil(config.sentences / len(styles)), len(pool))
            chosen += [(text, index) for text in generator.sample(pool, count)]
        with torch.inference_mode():
            _, paid = classifier([text for text, _ in chosen], attention=True)
        heads = list(product(range(paid[0].shape[0]), range(paid[0].shape[1])))
        rests = {
            head: [
                without(
                    text, each[head].topk(min(config.words, size) or math.ceil(config.gamma * size)).indices.tolist()
                )
                for (text, _), each in zip(chosen, paid, strict=True)
                for size in [each.shape[2]]
            ]
            for head in heads
        }
        distinct = sorted({text for texts in rests.values() for text in texts})
        after = dict(zip(distinct, classifier.probabilities(distinct), strict=True))
        sure = {h: fmean(after[rest][i] for rest, (_, i) in zip(rests[h], chosen, strict=True)) for h in heads}
        best = bundle.manifest.heads[axis] = min(heads, key=sure.__getitem__)
        log.info(
            "%s: head %s leaves %.2f on the style; the mean head, %.2f", axis, best, sure[best], fmean(sure.values())
        )
    bundle.manifest.gamma = config.gamma
    bundle.save()
