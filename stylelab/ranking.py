"""Choosing among a model's candidates, and searching wider while none is good enough.

RL-ST's paper takes the beam that its classifier scores highest, which pays for overdoing the style. Here the
classifier's probability is multiplied by the words kept and by the model's own probability. Where the meaning must
stay, a candidate also pays for its drift, and one that drifts too far is refused, however well it has the style.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from stylelab import guards
from stylelab.models import decoding as decode
from stylelab.models.policy import Policy, Request
from stylelab.results import Decoding
from stylelab.rewards.content import overlap
from stylelab.rewards.models import RewardModels, Verdict, chance, has

SURE, ENOUGH = 0.7, 0.65  # the classifiers' probability at which a search stops: at once, and after it has widened
WIDENINGS = (0.5, 1.0)  # each one's new candidates, as a share of the decoding's width
CAUTION = 0.9  # in nats; how much likelier than the source's token an edit must be
REWORDING_CAUTION = 0.2  # in a paraphrase, where it is the wording that has to change
KEPT_WEIGHT, MODEL_WEIGHT, STRAIN_WEIGHT = 1.5, 0.2, 1.0


def reached(verdict: Verdict) -> bool:
    return all(has(verdict, style) for style in verdict)


def sureness(verdict: Verdict) -> float:
    """The probability of the target style that is furthest from being met."""
    return min(chance(verdict, style) for style in verdict)


class Ranked(NamedTuple):
    found: decode.Found
    verdict: Verdict
    kept: float
    fault: str
    strain: float = 0.0

    @property
    def score(self) -> float:
        style = sum(math.log(chance(self.verdict, style) + 1e-6) for style in self.verdict)
        return style + KEPT_WEIGHT * self.kept + MODEL_WEIGHT * self.found.log_prob - STRAIN_WEIGHT * self.strain

    @property
    def order(self) -> tuple[bool, bool, float]:
        return not self.fault, reached(self.verdict), self.score


def candidates(
    policy: Policy, rewards: RewardModels, requests: Sequence[Request], decoding: Decoding, insist: Sequence[bool] = ()
) -> list[list[Ranked]]:
    """Each request's distinct candidates, best first. A search widens only for requests on which to `insist`."""
    pools: list[list[Ranked]] = [[] for _ in requests]

    def add(found: list[list[decode.Found]]) -> None:
        new = [
            (row, each)
            for row, group in enumerate(found)
            for each in {each.text: each for each in reversed(group)}.values()
            if all(each.text != old.found.text for old in pools[row])
        ]
        texts, targets = [each.text for _, each in new], [requests[row].to for row, _ in new]
        sources = [requests[row].source for row, _ in new]
        judged = zip(
            new, sources, rewards.verdicts(texts, targets), rewards.strain(sources, texts, targets), strict=True
        )
        for (row, each), source, verdict, strain in judged:
            fault = "changes the meaning" if strain > 1 else _fault(policy, source, each.text)
            pools[row].append(Ranked(each, verdict, overlap(source, each.text), fault, strain))
            pools[row].sort(key=lambda ranked: ranked.order, reverse=True)

    if decoding.method == "beam":
        add(decode.beam(policy, requests, decoding.width))
    elif decoding.method == "top-p":
        add(decode.sample(policy, requests, decoding.width, decoding.top_p, decoding.seed))
    elif decoding.method == "greedy":
        add(decode.greedy(policy, requests))
    else:
        cautions = [REWORDING_CAUTION if rewards.paraphrases(each.to) else CAUTION for each in requests]
        search, rows = decode.Search(policy, requests, decoding.width, cautions), list(range(len(requests)))
        add(search.first)
        for share in WIDENINGS:
            if rows := [row for row in rows if not _settled(pools[row], not insist or insist[row])]:
                best = {row: sorted(pools[row], key=lambda ranked: -ranked.score)[:2] for row in rows}
                parents = {row: [each.found.path for each in group] for row, group in best.items()}
                add(search.widen(parents, math.ceil(share * decoding.width)))
    return pools


def _fault(policy: Policy, source: str, rewrite: str) -> str:
    """The tokens that a model may take from the source are for the source's words, not for making up new ones."""
    known = set(re.findall(r"[a-z]+", source.lower()))
    new = [word for word in re.findall(r"[A-Za-z]+", rewrite) if word.lower() not in known and len(word) > 3]
    if any(token not in policy.column for word in new for token in policy.encode(word)[1:]):
        return "makes up a word"
    return "changes a name" if guards.recased(source, rewrite, policy.encode) else guards.fault(source, rewrite)


def _settled(pool: list[Ranked], insist: bool) -> bool:
    if not pool or pool[0].fault:
        return False
    return not insist or sureness(pool[0].verdict) >= (ENOUGH if len(pool) > 1 else SURE)
