"""A bundle's reward models, and RL-ST's overall reward for each token (its equation 9)."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import torch

from stylelab import words
from stylelab.bundle import Bundle
from stylelab.models import adapters
from stylelab.models.products import Precision
from stylelab.results import Weights
from stylelab.rewards.content import content_reward
from stylelab.rewards.fluency import fluency_reward
from stylelab.rewards.language import FLUENCY, LanguageModels, Likelihood
from stylelab.rewards.meaning import Meaning
from stylelab.rewards.style import Classifier, Reading, style_reward
from stylelab.styles import Target, axis_of, rivals
from stylelab.turns import TURN

Verdict = dict[str, tuple[list[float], int]]  # a target style -> its axis's probabilities, and its place among them

MOST_DRIFT, FREE_DRIFT = 0.95, 0.75  # what a paraphrase may drift; and more, for each other style that is asked for too
FREE_MOVE, MOST_MOVE = 0.25, 0.7  # of a style's probability, on an axis that should hold still


def chance(verdict: Verdict, style: str) -> float:
    probabilities, index = verdict[style]
    return probabilities[index]


def has(verdict: Verdict, style: str) -> bool:
    """Whether a style counts as reached: it must be likelier than its rivals and "neither" together."""
    return chance(verdict, style) > 0.5


def lm_file(name: str) -> str:
    return "fluency" if name == FLUENCY else f"lm-{name}"


@dataclass(frozen=True)
class TokenRewards:
    """One sentence's rewards, with a value for each of the language models' tokens and last for the end."""

    likelihood: Likelihood
    styles: dict[str, list[float]]  # by target style
    fluency: list[float]
    content: float
    verdict: Verdict

    @property
    def style(self) -> list[float]:
        return [fmean(values) for values in zip(*self.styles.values(), strict=True)]

    def total(self, weights: Weights) -> list[float]:
        return [
            weights.total(style, self.content, fluency) for style, fluency in zip(self.style, self.fluency, strict=True)
        ]


class RewardModels:
    """Each model is loaded on first use."""

    def __init__(self, bundle: Bundle, device: torch.device, precision: Precision | None = None) -> None:
        self.bundle, self.device, self.precision, self.axes = bundle, device, precision, bundle.axes
        self._classifiers: dict[str, Classifier] = {}
        self._language: LanguageModels | None = None
        self._meaning: Meaning | None = None

    def classifier(self, axis: str) -> Classifier:
        with TURN:
            if axis not in self._classifiers:
                tensors = adapters.read(self.bundle.adapter(f"classifier-{axis}"))
                classifier = Classifier(self.bundle.base("classifier"), self.axes[axis], tensors)
                self._classifiers[axis] = adapters.finish(adapters.place(classifier, self.device, self.precision))
            return self._classifiers[axis]

    @property
    def language(self) -> LanguageModels:
        with TURN:
            if self._language is None:
                models = LanguageModels(self.bundle.base("lm"))
                for name in (FLUENCY, *(style for styles in self.axes.values() for style in styles)):
                    models.add(name, adapters.read(self.bundle.adapter(lm_file(name))))
                self._language = adapters.finish(adapters.place(models, self.device, self.precision))
            return self._language

    @property
    def meaning(self) -> Meaning:
        with TURN:
            if self._meaning is None:
                model = Meaning(self.bundle.base("classifier"))
                self._meaning = adapters.finish(adapters.place(model, self.device, self.precision))
            return self._meaning

    def familiar(self, word: str) -> bool:
        """Whether a lower-case word is in the classifiers' English vocabulary, whole."""
        classifier = next(iter(self._classifiers.values()), None) or self.classifier(next(iter(self.axes)))
        return word.isascii() and classifier.tokenizer.token_to_id(word) is not None

    def _by_axis(self, texts: Sequence[str], targets: Sequence[Target]) -> dict[str, list[str]]:
        asked: dict[str, dict[str, None]] = {}
        for text, target in zip(texts, targets, strict=True):
            for style in target:
                asked.setdefault(axis_of(self.axes, style), {})[text] = None
        return {axis: list(distinct) for axis, distinct in asked.items()}

    def _place(self, style: str) -> tuple[str, int]:
        axis = axis_of(self.axes, style)
        return axis, self.axes[axis].index(style)

    def verdicts(self, texts: Sequence[str], targets: Sequence[Target]) -> list[Verdict]:
        """What the classifiers make of each text, on its target's axes."""
        known = {
            (axis, text): probabilities
            for axis, asked in self._by_axis(texts, targets).items()
            for text, probabilities in zip(asked, self.classifier(axis).probabilities(asked), strict=True)
        }
        return [
            {style: (known[axis, text], index) for style in target for axis, index in [self._place(style)]}
            for text, target in zip(texts, targets, strict=True)
        ]

    def paraphrases(self, target: Target) -> set[str]:
        """The target's axes on which a rewrite must keep its meaning."""
        return {axis_of(self.axes, style) for style in target}.intersection(self.bundle.manifest.paraphrases)

    def strain(self, sources: Sequence[str], texts: Sequence[str], targets: Sequence[Target]) -> list[float]:
        """How far each rewrite changes what must stay: 1 at the limit, and 0 where the meaning may change."""
        paraphrases, strains = self.bundle.manifest.paraphrases, [0.0] * len(texts)
        for target in dict.fromkeys(targets):
            axes = {axis_of(self.axes, style) for style in target}
            if not (kept := self.paraphrases(target)):
                continue
            rows = [row for row, each in enumerate(targets) if each == target]
            old, new = [sources[row] for row in rows], [texts[row] for row in rows]
            found = torch.tensor(self.meaning.drift(old, new)) / (MOST_DRIFT + FREE_DRIFT * len(axes - kept))
            for axis in {held for each in kept for held in paraphrases[each]} - axes:
                distinct = list(dict.fromkeys(old + new))
                read = dict(zip(distinct, self.classifier(axis).probabilities(distinct), strict=True))
                before, after = (torch.tensor([read[text][:-1] for text in side]) for side in (old, new))
                found += ((after - before).abs().amax(1) - FREE_MOVE).relu() / (MOST_MOVE - FREE_MOVE)
            for row, strain in zip(rows, found.tolist(), strict=True):
                strains[row] = strain
        return strains

    def token_rewards(
        self, sources: Sequence[str], texts: Sequence[str], targets: Sequence[Target], explain: bool = False
    ) -> list[TokenRewards]:
        """`explain` adds the style language models' log-probabilities, and the tokens that fluency expected."""
        manifest = self.bundle.manifest
        readings: dict[tuple[str, str], Reading] = {}
        for axis, asked in self._by_axis(texts, targets).items():
            read = self.classifier(axis).read(asked, manifest.heads[axis])
            readings.update(((axis, text), reading) for text, reading in zip(asked, read, strict=True))
        styles = [name for to in targets for style in to for name in (style, *rivals(self.axes, style))] * explain
        distinct = list(dict.fromkeys(texts))
        names = [FLUENCY, *dict.fromkeys(styles)]
        likelihoods = dict(zip(distinct, self.language.read(distinct, names, explain), strict=True))
        rewards = []
        for source, text, target in zip(sources, texts, targets, strict=True):
            likelihood, spans = likelihoods[text], words.spans(text)
            owners = words.owners(spans, likelihood.spans[:-1])
            by_style, verdict = {}, {}
            for style in target:
                axis, index = self._place(style)
                by_word = style_reward(readings[axis, text], index, manifest.gamma)
                by_style[style] = [by_word[owner] if spans else 0.0 for owner in owners] + [0.0]
                verdict[style] = readings[axis, text].probabilities, index
            fluency = fluency_reward(likelihood.log_probs[FLUENCY], manifest.fluency_baseline)
            rewards.append(TokenRewards(likelihood, by_style, fluency, content_reward(source, text), verdict))
        return rewards
