"""The joint-discriminator model's generator: a pretrained encoder-decoder (BART).

The paper trains one generator for each combination of styles. This one serves them all, so its encoder also reads
the names of the target styles.
"""

from collections.abc import Sequence
from typing import Any, cast

from stylelab.models import adapters
from stylelab.models.attention import Texts
from stylelab.models.bases import Base
from stylelab.models.blocks import Block, Context, Stack
from stylelab.models.policy import Policy, Request, encode

MASK = "\ue000"  # stands for BART's mask token in a noised training source; a private-use character


def prompt(tokenizer: Any, request: Request, start: int, end: int) -> list[int]:
    """The encoder's input. The tags follow the sentence's end, where pretrained BART already stops copying."""
    tokens = [start]
    for number, part in enumerate(request.source.split(MASK)):
        tokens += [tokenizer.token_to_id("<mask>")] if number else []
        tokens += encode(tokenizer, part.strip()) if part.strip() else []
    return [*tokens, end, *encode(tokenizer, " ".join(request.to))]


class Joint(Policy):
    encoder: Stack

    def __init__(self, name: str, tensors: adapters.Tensors) -> None:
        base = Base(name, "bart")
        super().__init__(base, {side: base.bart(side) for side in ("encoder", "decoder")}, tensors)
        self.start = int(base.config["bos_token_id"])

    def lead(self, request: Request) -> list[int]:
        return [self.end, self.start]

    def prompt(self, request: Request) -> list[int]:
        return prompt(self.tokenizer, request, self.start, self.end)

    def begin(self, requests: Sequence[Request], caching: bool) -> Context:
        sources = Texts([self.prompt(request) for request in requests], self.device)
        states = self.encoder.encode(sources, Context())
        memory = {block: block.remember(states) for block in cast(list[Block], self.decoder.blocks)}
        return Context(caching, memory=memory, sources=sources)
