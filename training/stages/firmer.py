"""A further round of pairs, in which a change of formality must convince the strict classifier.

A rewrite takes the mildest version of itself that does. If none does, it takes the strongest; a formal one, only
if that leans the right way. The sentences that people rated formal join as sources:
they are long and full of rare words, which also teaches the models to copy.
"""

import random
from collections import Counter

from stylelab.rewards.models import RewardModels
from training.filters import on_target, sound
from training.loop import draw
from training.rules.editor import Editor
from training.rules.frames import chattier, stiffer
from training.rules.register import careless
from training.run import Pair, Run, Settings, log
from training.stages.taught import FORMALITY, tidy


class Config(Settings):
    pairs: dict[str, dict[str, int]]  # by stage and target: the most pairs to take
    rated: int = 1000
    sure: dict[str, float] = {"formal": 0.5, "informal": 0.75}
    clear: float = 0.0  # the least probability of a rewrite that changes sentiment
    leaning: float = 0.3  # the least probability of a formal rewrite that does not convince
    framed: float = 0.75  # the share of those that may take a frame: it is a last resort


def firm(run: Run, pairs: list[Pair], config: Config, generator: random.Random) -> list[Pair]:
    def versions(pair: Pair) -> list[str]:
        if "informal" in pair.to:
            return chattier(pair.text, generator)
        return stiffer(pair.text, generator) if generator.random() < config.framed else [pair.text]

    classifier = RewardModels(run.bundle, run.device).classifier("formality")
    chosen: dict[int, str] = {}
    pending = {number: versions(pair) for number, pair in enumerate(pairs)}
    while pending:
        readings = classifier.probabilities([texts[0] for texts in pending.values()])
        tried, pending = zip(pending.items(), readings, strict=True), {}
        for (number, (text, *rest)), chances in tried:
            style = pairs[number].to[-1]
            chance = chances[classifier.styles.index(style)]
            fallback = style == "informal" or chance >= config.leaning
            if chance >= config.sure[style] or fallback:
                chosen[number] = text
            if chance < config.sure[style] and rest:
                pending[number] = rest
    return [pair for number, text in chosen.items() if sound(pair := pairs[number]._replace(text=text), 0)]


def clear(run: Run, pairs: list[Pair], least: float) -> list[Pair]:
    """Without the changes of sentiment that are only mild: "The room was quiet." for "The room was loud."."""
    flips = {pair: pair._replace(to=pair.to[:1]) for pair in pairs if pair.to[0] in run.axes["sentiment"]}
    convincing = set(on_target(list(flips.values()), RewardModels(run.bundle, run.device), least))
    return [pair for pair in pairs if pair not in flips or flips[pair] in convincing]


def run(run: Run, config: Config) -> None:
    generator, pairs = random.Random(run.seed), []
    editor = Editor(run, generator)
    for stage, counts in config.pairs.items():
        earlier = run.pairs(stage)
        for target, count in counts.items():
            found = [pair for pair in earlier if ",".join(pair.to) == target]
            pairs += generator.sample(found, min(count, len(found)))
    if config.clear:
        pairs = clear(run, pairs, config.clear)
    formal = list(dict.fromkeys(tidy(each.text) for each in run.of_style("formal") if len(each.text) < 170))
    for number, text in enumerate(draw(formal, config.rated, generator)):
        casual = editor.rewrite(text, "informal")
        if number % 2:
            pairs.append(Pair(text, ("informal",), casual))
        else:
            pairs.append(Pair(careless(generator.choice(chattier(casual, generator)), generator), ("formal",), text))
    made = [pair for pair in pairs if pair.to[-1] not in FORMALITY]
    made += firm(run, [pair for pair in pairs if pair.to[-1] in FORMALITY], config, generator)
    log.info("Pairs: %s", dict(Counter(",".join(pair.to) for pair in made)))
    run.write(made)
