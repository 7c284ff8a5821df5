"""Finding candidate rewrites, for both models and on any device.

A rewrite mostly copies its source. So when few rewrites are under way, and a pass costs little more for many tokens
than for one, the source is offered as a draft and checked in the same pass. That changes the speed, not the result.
"""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import torch

from stylelab.models.policy import Policy, Request
from stylelab.models.tree import Options, Path, Tree

CHEAP_TOKENS = {"cpu": 24, "mps": 128, "cuda": 512}  # tokens in a pass before arithmetic outweighs reading weights
SAMPLED_OPTIONS = 50  # top-p draws from at most this many tokens
MAX_REGRET = 12.0  # in nats; a branch less likely than this, against greedy, is never worth reading

Choose = Callable[[Options, Path], int]  # the next token, from the options after a path


class Found(NamedTuple):
    text: str
    log_prob: float
    path: Path


def draft(source: Path, path: Path) -> Path:
    """A guess at how a rewrite goes on: the rest of the source, with a new token taken to replace an old one."""
    place = 0
    for token in path:
        if token in source[place : place + 4]:
            place = source.index(token, place) + 1
    return source[place + bool(path and (not place or source[place - 1] != path[-1])) : -1]


def _best(options: Options, path: Path) -> int:
    return options[0][0]


def _careful(source: Path, caution: float) -> Choose:
    """Greedy, but an unused token of the source gains `caution` nats, so that a doubtful edit is not made."""

    def choose(options: Options, path: Path) -> int:
        close = (each for each in options if each[1] > options[0][1] - caution)
        return next((token for token, _ in close if source.count(token) > path.count(token)), options[0][0])

    return choose


def _complete(tree: Tree, starts: Sequence[tuple[int, Path, Choose]]) -> list[list[Found]]:
    """Carry each (row, beginning) to its end, by its own way of choosing a token."""
    found: list[dict[int, Found]] = [{} for _ in tree.requests]
    walking, end = list(enumerate(starts)), (tree.policy.end,)
    while walking:
        stalled = []
        for number, (row, path, choose) in walking:
            while path[-1:] != end and path in tree.known[row]:
                path += (choose(tree.known[row][path], path),)
            if path[-1:] == end:
                found[row][number] = _found(tree, row, path)
            elif len(path) < tree.limit(row):
                stalled.append((number, (row, path, choose)))
        if walking := stalled:
            ahead = max(CHEAP_TOKENS[tree.policy.device.type] // len(walking) - 1, 0)
            paths: dict[int, list[Path]] = {}
            for _, (row, path, _) in walking:
                paths.setdefault(row, []).append(path + draft(tree.sources[row], path)[:ahead] if ahead else path)
            tree.grow(paths)
    return [[each[number] for number in sorted(each)] for each in found]


def _found(tree: Tree, row: int, path: Path) -> Found:
    return Found(tree.policy.decode(path[:-1]), tree.log_prob(row, path), path)


@torch.no_grad()
def greedy(policy: Policy, requests: Sequence[Request]) -> list[list[Found]]:
    return _complete(Tree(policy, requests, 1), [(row, (), _best) for row in range(len(requests))])


@torch.no_grad()
def sample(policy: Policy, requests: Sequence[Request], count: int, top_p: float, seed: int) -> list[list[Found]]:
    """Top-p samples. Each has a generator of its own, so a request's samples do not depend on its batch."""

    def sampler(generator: random.Random) -> Choose:
        def choose(options: Options, path: Path) -> int:
            totals = [0.0]
            for _, log_prob in options:
                totals.append(totals[-1] + math.exp(log_prob))
                if totals[-1] >= top_p:
                    break
            return generator.choices(options[: len(totals) - 1], cum_weights=totals[1:])[0][0]

        return choose

    starts: list[tuple[int, Path, Choose]] = [
        (row, (), sampler(random.Random(f"{seed} {number} {request}")))
        for row, request in enumerate(requests)
        for number in range(count)
    ]
    return _complete(Tree(policy, requests, SAMPLED_OPTIONS), starts)


@torch.no_grad()
def beam(policy: Policy, requests: Sequence[Request], width: int) -> list[list[Found]]:
    """Beam search by total log-probability. A finished rewrite keeps its place in the beam."""
    tree, end = Tree(policy, requests, width), (policy.end,)
    beams: list[list[tuple[float, Path]]] = [[(0.0, ())] for _ in requests]
    while paths := {row: open_ for row, each in enumerate(beams) if (open_ := [p for _, p in each if p[-1:] != end])}:
        tree.grow(paths)
        for row in paths:
            longer = [(score, path) for score, path in beams[row] if path[-1:] == end]
            for score, path in beams[row]:
                if path[-1:] != end and len(path) < tree.limit(row):
                    longer += [(score + log_prob, (*path, token)) for token, log_prob in tree.known[row][path]]
            beams[row] = sorted(longer, reverse=True)[:width]
    return [[_found(tree, row, path) for _, path in each] for row, each in enumerate(beams)]


class Search:
    """Greedy rewrites first, and then, on demand, branches from them. Nothing is computed twice.

    Beams spend their width on variants of an ending; these branches fall wherever the model saw a choice.
    """

    @torch.no_grad()
    def __init__(self, policy: Policy, requests: Sequence[Request], width: int, cautions: Sequence[float]) -> None:
        self._tree = Tree(policy, requests, width + 1)
        self._choosers = [_careful(each[:-1], nats) for each, nats in zip(self._tree.sources, cautions, strict=True)]
        self._tried: list[set[Path]] = [set() for _ in requests]  # every prefix of each request's candidates
        self.first = self._follow([(row, ()) for row in range(len(requests))])

    def _follow(self, starts: Sequence[tuple[int, Path]]) -> list[list[Found]]:
        found = _complete(self._tree, [(row, start, self._choosers[row]) for row, start in starts])
        for row, path in [*starts, *((row, each.path) for row, group in enumerate(found) for each in group)]:
            self._tried[row].update(path[:length] for length in range(len(path) + 1))
        return found

    @torch.no_grad()
    def widen(self, parents: Mapping[int, Sequence[Path]], width: int) -> list[list[Found]]:
        """For each row, candidates that leave a parent where the model was least sure, and then go on greedily."""
        starts = []
        for row, paths in parents.items():
            regrets: dict[Path, float] = {}
            for path in paths or [(self._tree.policy.end,)]:
                for length in range(len(path)):
                    options = self._tree.known[row][path[:length]]
                    for token, log_prob in options:
                        if (start := (*path[:length], token)) not in self._tried[row]:
                            regrets[start] = options[0][1] - log_prob
            likeliest = sorted(regrets, key=regrets.__getitem__)[:width]
            starts += [(row, start) for start in likeliest if regrets[start] < MAX_REGRET]
        return self._follow(starts)
