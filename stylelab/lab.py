"""The Python interface: a bundle's models, loaded on first use, behind a few calls."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import cast

from stylelab import explain, ranking, rewriter
from stylelab.bundle import Bundle, Role
from stylelab.errors import StylelabError
from stylelab.models import adapters, products
from stylelab.models import device as devices
from stylelab.models.policies import POLICIES
from stylelab.models.policy import Policy, Request
from stylelab.results import MODELS, Candidate, Comparison, Decoding, Rewrite, Scored, Weights
from stylelab.rewards.models import RewardModels
from stylelab.rewards.style import signed
from stylelab.styles import Target, parse_target
from stylelab.text import Masked, sentences
from stylelab.turns import TURN

MAX_REWRITE, MAX_SCORE = 100_000, 5_000  # characters in one text
FIRST_CHUNK, LAST_CHUNK = 2_000, 24_000  # characters rewritten at a time: early results first, then full batches
DECODING, WEIGHTS, BEAMS = Decoding(), Weights(), Decoding("beam")
Styles = str | Sequence[str]


def _check(text: object, limit: int, name: str = "text", blank: bool = False) -> str:
    if not isinstance(text, str):
        raise StylelabError(f"The {name} must be a string, not {type(text).__name__}.")
    if len(text) > limit:
        raise StylelabError(f"The {name} has {len(text):,} characters; the limit is {limit:,}.")
    if not blank and not text.strip():
        raise StylelabError(f"The {name} is empty.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise StylelabError(f"The {name} is not valid Unicode at character {error.start + 1}.") from error
    return text


class Lab:
    """Safe to call from several threads."""

    def __init__(self, bundle: Bundle, device: str = "auto", exact: bool = False) -> None:
        """`exact` computes in float32, where the default is the device's fastest precision."""
        self.bundle, self.device = bundle, devices.choose(device)
        self.device_name = devices.describe(self.device)
        self.precision: products.Precision = "float32" if exact else products.fastest(self.device)
        self.rewards = RewardModels(bundle, self.device, self.precision)
        self._policies: dict[str, Policy] = {}

    def policy(self, model: str) -> Policy:
        with TURN:
            if model not in self._policies:
                policy = POLICIES[model](self.bundle.base(cast(Role, model)), adapters.read(self.bundle.adapter(model)))
                self._policies[model] = adapters.finish(adapters.place(policy, self.device, self.precision))
            return self._policies[model]

    def warm(self) -> None:
        """Load every model now."""
        self.compare("The test went well.", [styles[0] for styles in self.bundle.axes.values()])

    def _models(self, model: str | None) -> list[str]:
        if model is not None and model.lower() not in MODELS:
            raise StylelabError(f"There is no model {model!r}; choose from {', '.join(MODELS)}.")
        return [model.lower()] if model else list(MODELS)

    def rewrite(
        self, texts: str | Iterable[str], to: Styles, model: str | None = None, decoding: Decoding = DECODING
    ) -> list[Rewrite]:
        """One rewrite for each text and model, in order. Among other texts, a blank one passes through unreached."""
        texts = [texts] if isinstance(texts, str) else list(texts)
        for text in texts:
            _check(text, MAX_REWRITE, blank=len(texts) > 1)
        return list(self._stream(texts, to, model, decoding, LAST_CHUNK))

    def stream(
        self, texts: str | Iterable[str], to: Styles, model: str | None = None, decoding: Decoding = DECODING
    ) -> Iterator[Rewrite]:
        """Like `rewrite`, but results come as they are ready, and memory does not grow with the number of texts."""
        return self._stream([texts] if isinstance(texts, str) else texts, to, model, decoding, FIRST_CHUNK)

    def _stream(
        self, texts: Iterable[str], to: Styles, model: str | None, decoding: Decoding, first: int
    ) -> Iterator[Rewrite]:
        target, models = parse_target(self.bundle.axes, to), self._models(model)
        return (
            rewrite
            for chunk in _chunks(texts, first)
            for rewrites in zip(*(self._rewrite(name, chunk, target, decoding) for name in models), strict=True)
            for rewrite in rewrites
        )

    def _rewrite(self, model: str, texts: Sequence[str], target: Target, decoding: Decoding) -> list[Rewrite]:
        return rewriter.rewrite(model, self.policy(model), self.rewards, texts, target, decoding)

    def cascade(self, texts: str | Iterable[str], to: Styles, decoding: Decoding = DECODING) -> list[Rewrite]:
        """The joint model run for one target style after another: the joint paper's baseline, with shared weights."""
        target = parse_target(self.bundle.axes, to)
        sources = current = [texts] if isinstance(texts, str) else list(texts)
        for style in target:
            current = [each.text for each in self.rewrite(current, style, "joint", decoding)]
        notes = (rewriter.shortfall(pieces, target) for pieces in rewriter.read(self.rewards, current, target))
        return [
            Rewrite(a, "cascade", b, target, not note, note) for a, b, note in zip(sources, current, notes, strict=True)
        ]

    def score(self, source: str, rewrite: str, to: Styles, weights: Weights = WEIGHTS) -> Scored:
        """The rewards that training would give each word of a rewrite, whoever wrote it."""
        target = parse_target(self.bundle.axes, to)
        _check(source, MAX_SCORE, "source")
        return explain.score(self.rewards, source, [_check(rewrite, 2 * MAX_SCORE, "rewrite")], target, weights)[0]

    def compare(self, text: str, to: Styles, decoding: Decoding = DECODING, weights: Weights = WEIGHTS) -> Comparison:
        """Both models' rewrites, and the rewards of each and of the source."""
        rewrites = {each.model: each for each in self.rewrite(_check(text, MAX_SCORE), to, None, decoding)}
        texts = [text, *(each.text for each in rewrites.values())]
        source, *scores = explain.score(self.rewards, text, texts, parse_target(self.bundle.axes, to), weights)
        return Comparison(source, rewrites, dict(zip(rewrites, scores, strict=True)))

    def candidates(self, sentence: str, to: Styles, model: str, decoding: Decoding = BEAMS) -> list[Candidate]:
        """A model's candidates for one sentence, best first, without those that fail a guard."""
        target, spans = parse_target(self.bundle.axes, to), sentences(_check(sentence, MAX_SCORE))
        if len(spans) != 1:
            raise StylelabError(f"Candidates are listed for one sentence at a time, and this text has {len(spans)}.")
        start, end = spans[0]
        masked, policy = Masked.of(sentence[start:end]), self.policy(self._models(model)[0])
        with TURN:
            pool = ranking.candidates(policy, self.rewards, [Request(masked.text, target)], decoding)[0]
        pool = [each for each in pool if not each.fault]
        texts = [masked.restore(each.found.text) for each in pool]
        rewards = self.rewards.token_rewards([masked.original] * len(texts), texts, [target] * len(texts))
        return [
            Candidate(
                text=sentence[:start] + text + sentence[end:],
                style=fmean(signed(*each) for each in reward.verdict.values()),
                fluency=fmean(reward.fluency),
                content=reward.content,
                reached=ranking.reached(ranked.verdict),
                chosen=ranked is pool[0],
            )
            for text, ranked, reward in zip(texts, pool, rewards, strict=True)
        ]


def _chunks(texts: Iterable[str], limit: int) -> Iterator[list[str]]:
    chunk: list[str] = []
    size = 0
    for text in texts:
        chunk.append(_check(text, MAX_REWRITE, blank=True))
        if (size := size + len(text) + 1) >= limit:
            yield chunk
            chunk, size, limit = [], 0, min(3 * limit, LAST_CHUNK)
    if chunk:
        yield chunk
