"""What both rewriting models have in common: a decoder that reads a tree of tokens, and a short output layer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from stylelab.models import adapters
from stylelab.models.bases import Base
from stylelab.models.blocks import Context, Stack
from stylelab.models.layout import Layout
from stylelab.models.output import Output
from stylelab.styles import Target


class Request(NamedTuple):
    source: str
    to: Target


def encode(tokenizer: Any, text: str) -> list[int]:
    """With a space in front, the first word has the token that it would have anywhere else."""
    return list(tokenizer.encode(" " + text, add_special_tokens=False).ids)


class Policy(nn.Module, ABC):
    """A model that gives the probability of a rewrite, given a source and a target.

    It writes only the tokens of its shortlist (the frequent tokens of its training text) and those of the source.
    That makes the output layer several times cheaper, and leaves no way to bring in a rare name.
    """

    decoder: Stack

    def __init__(self, base: Base, stacks: dict[str, Stack], tensors: adapters.Tensors) -> None:
        """`tensors` holds the `shortlist` and either an adapter, or the `rank` for a new one."""
        super().__init__()
        for name, stack in stacks.items():
            self.add_module(name, stack)
        self.tokenizer, self.end = base.tokenizer, int(base.config["eos_token_id"])
        self.layers = adapters.layers(self)
        adapters.attach(
            self.layers, adapters.fresh(self.layers, int(tensors["rank"])) if "rank" in tensors else tensors
        )
        self.shortlist: list[int] = sorted({self.end, *tensors["shortlist"].tolist()})
        self.column = {token: column for column, token in enumerate(self.shortlist)}
        self.output = Output(self.decoder, self.shortlist)

    @abstractmethod
    def lead(self, request: Request) -> list[int]:
        """The tokens that the decoder reads before it writes."""

    @abstractmethod
    def begin(self, requests: Sequence[Request], caching: bool) -> Context: ...

    def read(self, context: Context, layout: Layout, places: Sequence[int]) -> Tensor:
        """Run the layout's pending tokens, and give the states of those at `places`."""
        picks = torch.tensor(places, device=self.device) - layout.used
        pending, sight = layout.flush(self.device)
        tokens, positions, rows = zip(*pending, strict=True)
        x = self.decoder.embed(*torch.tensor([tokens, positions], device=self.device))
        across = context.sources.seen_by(list(rows)) if context.sources else None
        return self.decoder.forward(x, sight, context, across)[picks]

    @property
    def device(self) -> torch.device:
        return self.decoder.words.device

    def tensors(self) -> adapters.Tensors:
        return adapters.extract(self.layers) | {"shortlist": torch.tensor(self.shortlist, dtype=torch.int32)}

    def encode(self, text: str) -> list[int]:
        return encode(self.tokenizer, text)

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self.tokenizer.decode(list(tokens))).strip()

    def extras(self, source: str, *texts: str) -> list[int]:
        """The tokens beyond the shortlist that a rewrite may use: the source's, also with its letter case changed."""
        forms = (source, source.lower(), source[:1].upper() + source[1:], *texts)
        return sorted({token for form in forms for token in self.encode(form) if token not in self.column})

    def distribution(self, states: Tensor, extras: list[list[int]]) -> Tensor:
        """Log-probabilities [states, shortlist + extras] of the next token, given each state's extras."""
        logits = self.output.forward(states)
        if most := max(map(len, extras)):
            tokens = torch.tensor([each + [-1] * (most - len(each)) for each in extras], device=self.device)
            extra = (self.decoder.words[tokens] * states[:, None]).sum(2).masked_fill(tokens < 0, -torch.inf)
            logits = torch.cat([logits, extra], 1)
        return logits.log_softmax(-1)

    def log_probs(self, requests: Sequence[Request], rewrites: Sequence[Sequence[str]]) -> list[list[Tensor]]:
        """The log-probability of each token, end included, of each request's rewrites, with gradients.

        A request's rewrites share one tree, so its source and their common beginnings are computed once.
        """
        extras = [self.extras(request.source, *texts) for request, texts in zip(requests, rewrites, strict=True)]
        layout, picks, lengths = Layout(), [], []
        asked: dict[tuple[int, int], int] = {}  # (row, place) -> its number
        for row, (request, texts) in enumerate(zip(requests, rewrites, strict=True)):
            lead = tuple(self.lead(request))
            columns = {token: len(self.shortlist) + i for i, token in enumerate(extras[row])}
            for text in texts:
                tokens = (*self.encode(text), self.end)
                places = layout.add(row, lead + tokens[:-1])[len(lead) - 1 :]
                picks += [
                    (asked.setdefault((row, place), len(asked)), self.column.get(token, columns.get(token, 0)))
                    for place, token in zip(places, tokens, strict=True)
                ]
                lengths.append(len(tokens))
        states = self.read(self.begin(requests, caching=False), layout, [place for _, place in asked])
        table = self.distribution(states, [extras[row] for row, _ in asked])
        parts = iter(table[tuple(torch.tensor(picks, device=self.device).T)].split(lengths))
        return [[next(parts) for _ in texts] for texts in rewrites]
