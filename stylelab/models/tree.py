"""A batch of requests, and all that a model has said so far about how their rewrites could go on."""

from collections.abc import Mapping, Sequence

from stylelab.models.layout import Layout
from stylelab.models.policy import Policy, Request
from stylelab.turns import TURN

POSITIONS = 1024  # of both architectures; a draft can run a source's length past a rewrite
Path = tuple[int, ...]  # the beginning of a rewrite
Options = list[tuple[int, float]]  # the likeliest next tokens with their log-probabilities, best first


class Tree:
    """A request's number is its row. The cache only grows: beams, samples and rejected drafts are branches."""

    def __init__(self, policy: Policy, requests: Sequence[Request], options: int) -> None:
        self.policy, self.requests = policy, requests
        self.count = min(options, len(policy.shortlist))
        self.sources = [(*policy.encode(request.source), policy.end) for request in requests]
        self.known: list[dict[Path, Options]] = [{} for _ in requests]
        self._leads = [tuple(policy.lead(request)) for request in requests]
        self._extras = [policy.extras(request.source) for request in requests]
        self._layout = Layout()
        self._context = policy.begin(requests, caching=True)

    def limit(self, row: int) -> int:
        """The most tokens that a rewrite may have. One that runs on is dropped, never cut."""
        return min(len(self.sources[row]) * 3 // 2 + 12, POSITIONS - len(self._leads[row]) - len(self.sources[row]))

    def grow(self, paths: Mapping[int, Sequence[Path]]) -> None:
        """Learn, in one pass, the options after every prefix of each row's paths."""
        TURN.give_way()
        asked: dict[int, tuple[int, Path]] = {}  # by place in the layout
        for row, group in paths.items():
            lead = self._leads[row]
            for path in group:
                for length, place in enumerate(self._layout.add(row, lead + path)[len(lead) - 1 :]):
                    if place >= self._layout.used:
                        asked[place] = row, path[:length]
        states = self.policy.read(self._context, self._layout, list(asked))
        table = self.policy.distribution(states, [self._extras[row] for row, _ in asked.values()])
        values, columns = (part.tolist() for part in table.topk(self.count))
        shortlist = self.policy.shortlist
        for (row, path), log_probs, best in zip(asked.values(), values, columns, strict=True):
            tokens = [shortlist[c] if c < len(shortlist) else self._extras[row][c - len(shortlist)] for c in best]
            self.known[row][path] = list(zip(tokens, log_probs, strict=True))

    def log_prob(self, row: int, path: Path) -> float:
        return sum(dict(self.known[row][path[:length]])[token] for length, token in enumerate(path))
