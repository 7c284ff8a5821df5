"""The language models: one for fluency and one for each style, as adapters on the top layers of one GPT."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from stylelab.models import adapters
from stylelab.models.attention import Texts
from stylelab.models.bases import Base
from stylelab.models.batching import in_batches
from stylelab.models.blocks import Context
from stylelab.models.output import Output
from stylelab.words import Span

FLUENCY = "(fluency)"  # no style can have this name
ADAPTED_LAYERS = 2
EXPECTED = 3


class Likelihood(NamedTuple):
    """A text's tokens under some language models. The last token is the end of the text, with an empty span."""

    spans: list[Span]
    log_probs: dict[str, list[float]]  # by model
    expected: list[list[tuple[str, float]]]  # the fluency model's likeliest tokens at each place, on request


class LanguageModels(nn.Module):
    def __init__(self, base: str) -> None:
        super().__init__()
        files = Base(base, "gpt2")
        self.stack, self.tokenizer, self.end = files.gpt(), files.tokenizer, int(files.config["eos_token_id"])
        self.layers = adapters.layers(self.stack.blocks[-ADAPTED_LAYERS:])
        self.output = Output(self.stack)
        self.names: list[str] = []

    def add(self, name: str, tensors: adapters.Tensors) -> None:
        adapters.attach(self.layers, tensors)
        self.names.append(name)

    def encode(self, text: str) -> tuple[list[int], list[Span]]:
        encoded = self.tokenizer.encode(" " + text, add_special_tokens=False)
        spans = [(max(start - 1, 0), max(end - 1, 0)) for start, end in encoded.offsets]
        return [*encoded.ids, self.end], [*spans, (len(text), len(text))]

    def forward(self, rows: list[list[int]], names: Sequence[str]) -> tuple[list[Tensor], Tensor]:
        """Under each model, the states [tokens, width] that predict the rows' tokens; and those tokens."""
        device = self.stack.words.device
        inputs = Texts([[self.end, *row[:-1]] for row in rows], device)
        shared, sight = self.stack.embed(inputs.tokens, inputs.positions), inputs.causal()
        for block in self.stack.blocks[:-ADAPTED_LAYERS]:
            shared = block(shared, sight, Context())
        states = []
        for name in names:
            for layer in self.layers.values():
                layer.active = self.names.index(name)
            states.append(self.stack(shared, sight, Context(), first=-ADAPTED_LAYERS))
        return states, torch.tensor([token for row in rows for token in row], device=device)

    @torch.inference_mode()
    def read(self, texts: Sequence[str], names: Sequence[str], expected: bool = False) -> list[Likelihood]:
        def run(batch: list[tuple[list[int], list[Span]]]) -> list[Likelihood]:
            states, targets = self([ids for ids, _ in batch], names)
            logits = self.output(torch.cat(states)).view(len(names), len(targets), -1)  # [models, tokens, vocabulary]
            totals = torch.cat([part.logsumexp(-1) for part in logits.split(2, 1)], 1)  # parts that stay in the cache
            log_probs = (logits[:, torch.arange(len(targets)), targets] - totals).tolist()
            guesses = []
            if expected:
                model = list(names).index(FLUENCY)
                best, ids = logits[model].topk(EXPECTED)
                for tokens, chances in zip(ids.tolist(), (best - totals[model, :, None]).exp().tolist(), strict=True):
                    guesses.append([(self._name(token), p) for token, p in zip(tokens, chances, strict=True)])
            found, start = [], 0
            for _, spans in batch:
                part = slice(start, start := start + len(spans))
                by_model = {name: row[part] for name, row in zip(names, log_probs, strict=True)}
                found.append(Likelihood(spans, by_model, guesses[part]))
            return found

        return in_batches(run, [self.encode(text) for text in texts], lambda each: len(each[0]), 400 // len(names))

    def _name(self, token: int) -> str:
        return "(end)" if token == self.end else str(self.tokenizer.decode([token])).strip()
