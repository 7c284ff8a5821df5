"""The style classifiers, and RL-ST's attention-gated style reward (its equations 3 to 6)."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from stylelab import words
from stylelab.models import adapters
from stylelab.models.attention import Texts
from stylelab.models.bases import Base
from stylelab.models.batching import in_batches, together
from stylelab.models.blocks import Context

MAX_PIECES = 254


class Reading(NamedTuple):
    probabilities: list[float]  # of each style on the axis, and last of "neither": neutral or mixed
    attention: list[float]  # what the chosen head pays to each word, from [CLS]


def style_reward(reading: Reading, target: int, gamma: float) -> list[float]:
    """For each word: 0, or for the share `gamma` that draws most attention, the sentence's signed probability."""
    attention = reading.attention
    gated = sorted(range(len(attention)), key=lambda i: -attention[i])[: math.ceil(gamma * len(attention))]
    reward = signed(reading.probabilities, target)
    return [reward if i in gated else 0.0 for i in range(len(attention))]


def reaches(probabilities: Sequence[float], target: int) -> bool:
    return probabilities[target] == max(probabilities)


def signed(probabilities: Sequence[float], target: int) -> float:
    """The probability of the predicted style: positive if that is the target, else negative."""
    return max(probabilities) if reaches(probabilities, target) else -max(probabilities)


class Classifier(nn.Module):
    """One axis's classifier: an adapted BERT encoder with a linear layer on [CLS]."""

    segments: Tensor

    def __init__(self, base: str, styles: Sequence[str], tensors: adapters.Tensors | None = None, rank: int = 16):
        super().__init__()
        self.styles = list(styles)
        files = Base(base, "bert", "roberta")
        self.encoder, self.tokenizer = files.bert(), files.tokenizer
        self.register_buffer("segments", files["embeddings.token_type_embeddings.weight"][[0, -1]])
        self.tokenizer.enable_truncation(MAX_PIECES)
        self.layers = adapters.layers(self.encoder)
        self.output = nn.Linear(files.config["hidden_size"], len(styles) + 1)
        adapters.attach(self.layers, tensors or adapters.fresh(self.layers, rank))
        if tensors:
            self.output.load_state_dict({part: tensors[part] for part in ("weight", "bias")})

    def tensors(self) -> adapters.Tensors:
        return adapters.extract(self.layers) | self.output.state_dict()

    def forward(self, texts: Sequence[str], attention: bool = False) -> tuple[Tensor, list[Tensor]]:
        """Logits [texts, styles + 1] and, on request, each text's attention on its words [layers, heads, words]."""
        device = self.output.weight.device
        encoded = [self.tokenizer.encode(text) for text in texts]
        inputs = Texts([each.ids for each in encoded], device)
        # An uncased base's second segment embedding is put to a new use: it marks pieces that hold a capital.
        pieces = (text[a:b] for text, each in zip(texts, encoded, strict=True) for a, b in each.offsets)
        capitals = self.segments[torch.tensor([int(piece != piece.lower()) for piece in pieces], device=device)]
        states = self.encoder.encode(inputs, context := Context(paid=[] if attention else None), capitals)
        logits = self.output(states[inputs.positions == 0])
        if not context.paid:
            return logits, []
        paid = torch.stack(context.paid, 1).cpu()  # [texts, layers, heads, pieces]
        return logits, [_by_word(*each) for each in zip(texts, encoded, paid, strict=True)]

    @torch.inference_mode()
    def probabilities(self, texts: Sequence[str]) -> list[list[float]]:
        return together(self, lambda batch: self(batch)[0].softmax(-1).tolist(), texts, len)

    @torch.inference_mode()
    def read(self, texts: Sequence[str], head: tuple[int, int]) -> list[Reading]:
        def run(batch: list[str]) -> list[Reading]:
            logits, paid = self(batch, attention=True)
            return [Reading(p, each[head].tolist()) for p, each in zip(logits.softmax(-1).tolist(), paid, strict=True)]

        return in_batches(run, texts, len)


def _by_word(text: str, encoded: Any, paid: Tensor) -> Tensor:
    spans, pieces = words.spans(text), encoded.offsets[1:-1]
    total = paid.new_zeros(*paid.shape[:2], len(spans))
    if not spans:
        return total
    owners = torch.tensor(words.owners(spans, pieces), dtype=torch.long)
    return total.index_add(2, owners, paid[:, :, 1 : len(pieces) + 1])
