"""One style classifier for each axis: RL-ST's equation 3.

Departures from the paper: the base is a small BERT with an adapter, and there is a class for "neither", so that a
neutral or half-changed sentence need not pass for one of the styles. It is also taught with joined sentences: two of
one style keep it, and two of different styles are "neither", as is a rewrite that stops half way. And it is taught that
formality is more than capitals and full stops: a sentence does not change style when only those do.
"""

import random
import re
from collections import defaultdict

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from stylelab.models import adapters
from stylelab.rewards.style import Classifier
from training.contrasts import Example, contrasts
from training.loop import batches, draw, fit, trainable
from training.rules.swapping import lower_first
from training.run import Run, Sentence, Settings

SHARED = True


class Config(Settings):
    examples: dict[str, int] | int = 8000  # for each axis, or for the axes named
    joined: dict[str, int] = {}  # further examples made by joining two sentences, by axis
    retyped: dict[str, int] = {}  # further examples with the other style's case and punctuation, by axis
    pairs: list[str] = []  # stages whose pairs give further examples, for an axis of two styles
    again: bool = False  # go on from the classifier that the run has
    rank: int = 16
    lr: float = 1.2e-3
    batch: int = 32


def by_origin(sentences: list[Sentence], count: int, generator: random.Random) -> list[Sentence]:
    """A sample in which a corpus's share grows more slowly than its size, so that small domains are heard."""
    origins = defaultdict(list)
    for each in sentences:
        origins[each.origin].append(each)
    total = sum(len(group) ** 0.6 for group in origins.values())
    return [each for g in origins.values() for each in draw(g, round(count * len(g) ** 0.6 / total), generator)]


def joined(run: Run, axis: str, count: int, generator: random.Random) -> list[Example]:
    pools = [[each.text for each in run.of_style(style, 1) if len(each.text) < 42] for style in run.axes[axis]]
    examples = []
    for _ in range(count):
        first, second = generator.randrange(len(pools)), generator.randrange(len(pools))
        joint = generator.choice([" and ", " and ", ", ", " but " if first != second else ", and "])
        text = generator.choice(pools[first]).rstrip(".!") + joint + lower_first(generator.choice(pools[second]))
        labels = [0.0] * (len(pools) + 1)
        labels[first if first == second else -1] = 1.0
        examples.append((text, labels))
    return examples


def retyped(run: Run, axis: str, count: int, generator: random.Random) -> list[Example]:
    """Formal wording typed carelessly, and informal wording typed neatly. Part of each label moves to "neither"."""
    examples = []
    for text, _, _, (informal, formal, _) in draw(
        [each for each in run.sentences if each.axis == axis], count, generator
    ):
        bare = text.rstrip(".! ")
        if formal > 0.5:
            text = lower_first(bare) + generator.choice(["", "", "", "!", "..."])
            examples.append((text, [informal + 0.1 * formal, 0.4 * formal, 0.5 * formal]))
        else:
            text = re.sub(r"\bi\b", "I", bare[:1].upper() + bare[1:]) + "." * (not bare.endswith("?"))
            examples.append((text, [0.85 * informal, formal, 0.15 * informal]))
    return examples


def examples_for(run: Run, config: Config, axis: str) -> list[Example]:
    generator = random.Random(f"{run.seed} {axis}")
    count = config.examples if isinstance(config.examples, int) else config.examples[axis]
    chosen = by_origin([each for each in run.sentences if each.axis == axis], count, generator)
    examples = [(each.text, each.labels) for each in chosen] + joined(run, axis, config.joined.get(axis, 0), generator)
    if axis in config.retyped:
        examples += retyped(run, axis, config.retyped[axis], generator)
    if config.pairs:
        examples += contrasts(run, axis, [pair for stage in config.pairs for pair in run.pairs(stage)], generator)
    return examples


def run(run: Run, config: Config) -> None:
    for axis in run.axes if isinstance(config.examples, int) else config.examples:
        train(run, config, axis, examples_for(run, config, axis))


def train(run: Run, config: Config, axis: str, examples: list[Example]) -> None:
    path = run.bundle.adapter(f"classifier-{axis}")
    tensors = adapters.read(path) if config.again else None
    model = adapters.place(Classifier(run.bundle.base("classifier"), run.axes[axis], tensors, config.rank), run.device)

    def step(batch: list[Example]) -> tuple[Tensor, dict[str, float]]:
        logits, _ = model([text for text, _ in batch])
        labels = torch.tensor([labels for _, labels in batch], dtype=torch.float32, device=run.device)
        return cross_entropy(logits, labels), {
            "agreement": (logits.argmax(1) == labels.argmax(1)).float().mean().item()
        }

    data = batches(examples, config.batch, lambda example: len(model.tokenizer.encode(example[0])), run.seed)
    fit(run, f"{run.stage} {axis}", trainable(model), data, step, config.lr)
    if run.accelerator.is_main_process:
        adapters.write(path, model.tensors())
