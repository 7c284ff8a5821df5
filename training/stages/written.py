"""Pairs from the rewrites in training/data/written, which a large model wrote. Neither paper has this stage.

A row is a key, the styles that its text was given, and the text. The key is the hash of a corpus sentence, which has
the opposite styles; a group that was invented whole has no such sentence. Any two versions of a sentence make a pair,
so a sentence with a rewrite on each axis and one on both makes twelve.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import permutations

from stylelab.evaluation.corpora import digest
from stylelab.guards import recased
from stylelab.models.bases import load_tokenizer
from stylelab.models.policy import encode
from stylelab.rewards.models import RewardModels
from stylelab.styles import Target
from training.filters import sound
from training.rules.register import careless
from training.rules.typed import typed
from training.run import DATA, Pair, Run, Settings, log
from training.stages.pairs import OPPOSITE
from training.stages.taught import FORMALITY, tidy

CHUNK = 2000
Versions = dict[Target, str]  # by the styles that each was given; the real sentence was given none


class Config(Settings):
    derived: float = 0.6  # the share that is used of the pairs whose source is itself a rewrite
    strain: float = 0.9  # the most drift in meaning, as a share of what the target allows
    derived_strain: float = 0.55  # less for those, where a word that the rewrite left out would have to be invented
    met: float = 0.12  # the share of one-style pairs that also ask for a style that their source has, if that is known
    hurried: float = 0.2  # the share of sources to be made formal that are first typed carelessly


def groups(run: Run) -> list[Versions]:
    found: dict[str, Versions] = defaultdict(dict)
    for path in sorted((DATA / "written").glob("*.tsv")):
        for line in path.read_text(encoding="utf-8").splitlines():
            key, styles, text = line.split("\t")
            found[key][tuple(styles.split(","))] = text
    for each in run.sentences:
        if (key := digest(each.text)) in found:
            found[key][()] = tidy(each.text)
    return list(found.values())


def paired(versions: Versions, met: float, generator: random.Random) -> Iterator[Pair]:
    given = max(versions, key=len)

    def styles(own: Target) -> Target:
        return tuple(style if style in own else OPPOSITE[style] for style in given)

    for before, after in permutations(versions, 2):
        whole = generator.random() < met
        target = tuple(style for style in styles(after) if whole or style not in styles(before))
        yield Pair(versions[before], target, versions[after])


def faithful(pairs: list[Pair], models: RewardModels, most: float) -> list[Pair]:
    starts = range(0, len(pairs), CHUNK)
    columns = (zip(*pairs[start : start + CHUNK], strict=True) for start in starts)
    strains = (each for sources, targets, texts in columns for each in models.strain(sources, texts, targets))
    return [pair for pair, strain in zip(pairs, strains, strict=True) if strain <= most]


def run(run: Run, config: Config) -> None:
    generator = random.Random(run.seed)
    direct: list[Pair] = []
    derived: list[Pair] = []
    for versions in groups(run):
        for pair in paired(versions, config.met, generator):
            if pair.source == versions.get((), pair.source):
                direct += [pair] * sound(pair, 0 if pair.to[-1] in FORMALITY else 0.4)
            elif generator.random() < config.derived:
                derived += [pair] * sound(pair, 0.25 if pair.to[-1] in FORMALITY else 0.55)
    models = RewardModels(run.bundle, run.device)
    pairs = faithful(direct, models, config.strain) + faithful(derived, models, config.derived_strain)
    spell = partial(encode, load_tokenizer(run.bundle.base("rlst")))
    pairs = [pair for pair in pairs if not recased(pair.source, pair.text, spell)]
    for number, pair in enumerate(pairs):
        if "formal" in pair.to and generator.random() < config.hurried:
            pair = pair._replace(source=careless(pair.source, generator))
        pairs[number] = typed(pair, generator)
    log.info("Pairs: %s", dict(Counter(",".join(pair.to) for pair in pairs)))
    run.write(pairs)
