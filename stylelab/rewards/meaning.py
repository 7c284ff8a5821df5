"""How far a rewrite strays from what its source says. Neither paper has this measure.

As in BERTScore (Zhang et al. 2020), each word piece on either side is matched with its nearest on the other, in the
classifiers' base model without any adapter. What the matches lack is summed, not averaged, so that one invented or
lost word counts as much in a long sentence as in a short one.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from stylelab.models.attention import Texts
from stylelab.models.bases import Base
from stylelab.models.batching import in_batches
from stylelab.models.blocks import Context
from stylelab.rewards.style import MAX_PIECES

MATCHED = 0.55  # the cosine from which a piece counts as wholly matched
DEPTH = 2 / 3  # of the base's layers; the last ones blur a sentence's words together
LOST, ADDED = 1.4, 0.6  # an added word is more often harmless than a lost one
FULL_LENGTH = 5  # letters; a shorter piece is more often grammar than content, and counts for less


class Meaning(nn.Module):
    segment: Tensor

    def __init__(self, base: str) -> None:
        super().__init__()
        files = Base(base, "bert", "roberta")
        self.encoder, self.tokenizer = files.bert(), files.tokenizer
        self.encoder.blocks = self.encoder.blocks[: max(round(DEPTH * len(self.encoder.blocks)), 1)]
        self.register_buffer("segment", files["embeddings.token_type_embeddings.weight"][0])
        self.tokenizer.enable_truncation(MAX_PIECES)

    def _pieces(self, texts: list[str]) -> list[tuple[Tensor, Tensor]]:
        """Each text's unit vectors, and how much each counts."""
        encoded = [self.tokenizer.encode(text) for text in texts]
        pieces = Texts([each.ids for each in encoded], self.segment.device)
        states = normalize(self.encoder.encode(pieces, Context(), self.segment)).cpu()
        letters = (
            torch.tensor([sum(map(str.isalnum, text[start:end])) for start, end in each.offsets])
            for text, each in zip(texts, encoded, strict=True)
        )
        weights = ((each / FULL_LENGTH).clamp_max(1) for each in letters)
        return list(zip(states.split([len(each) for each in encoded]), weights, strict=True))

    @torch.inference_mode()
    def drift(self, sources: Sequence[str], rewrites: Sequence[str]) -> list[float]:
        """0 for a copy, and up to about 1 for each word that is replaced by an unrelated one."""
        texts = list(dict.fromkeys([*sources, *rewrites]))
        pieces = dict(zip(texts, in_batches(self._pieces, texts, len), strict=True))
        drifts = []
        for (old, old_weights), (new, new_weights) in zip(
            *(map(pieces.__getitem__, side) for side in (sources, rewrites)), strict=True
        ):
            lacking = (MATCHED - old @ new.T).relu()
            drifts.append(float(LOST * lacking.amin(1) @ old_weights + ADDED * lacking.amin(0) @ new_weights))
        return drifts
