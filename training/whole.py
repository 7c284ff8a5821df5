"""The joint paper's networks, which are trained whole in transformers rather than through adapters.

One BART holds them: its encoder is the masked language model, and its decoder, given no encoder, is a causal one.
"""

import random
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import BartModel
from transformers.utils import logging

from stylelab.models.bases import load_tokenizer
from stylelab.models.loading import locate
from stylelab.rewards.language import Likelihood
from training.run import Run, Sentence
from training.stages.classifiers import by_origin

BOS, EOS = 0, 2  # in every BART vocabulary


def pad(rows: list[list[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """Rows padded on the right with zeros, and which places are real: both [rows, longest]."""
    longest = max(map(len, rows))
    padded = torch.tensor([row + [0] * (longest - len(row)) for row in rows], dtype=torch.long, device=device)
    return padded, torch.arange(longest, device=device) < torch.tensor(list(map(len, rows)), device=device)[:, None]


class Whole:
    def __init__(self, run: Run, name: str) -> None:
        """`name` is a stage that saved a network, a folder, or a BART on the Hub."""
        logging.disable_progress_bar()
        saved = run.bundle.folder / name
        source = str(saved) if saved.is_dir() else name
        self.run, self.tokenizer = run, load_tokenizer(source)
        self.model: Any = BartModel.from_pretrained(locate(source), dtype=torch.float32)
        self.model.to(run.device).eval()

    def save(self, name: str) -> None:
        if self.run.accelerator.is_main_process:
            self.model.save_pretrained(self.run.bundle.folder / name)
            self.tokenizer.save(str(self.run.bundle.folder / name / "tokenizer.json"))
        self.run.accelerator.wait_for_everyone()

    def encode(self, text: str) -> list[int]:
        return [BOS, *self.tokenizer.encode(" " + text, add_special_tokens=False).ids, EOS]

    def logits(self, states: Tensor) -> Tensor:
        return states @ self.model.shared.weight.T

    def next_tokens(self, rows: list[list[int]], **encoder: Tensor) -> Tensor:
        """The decoder's log-probability of each token after the first, flat."""
        tokens, real = pad(rows, self.run.device)
        states = self.model.decoder(
            tokens.roll(1, 1).index_fill(1, tokens.new_zeros(1), EOS), use_cache=False, **encoder
        )
        table = self.logits(states.last_hidden_state[:, 1:][real[:, 1:]]).log_softmax(-1)
        return table.gather(1, tokens[:, 1:][real[:, 1:]][:, None])[:, 0]


class Discriminators:
    """The style language models that a `causal_lms` stage saved."""

    def __init__(self, run: Run, stage: str) -> None:
        names = [style for styles in run.axes.values() for style in styles]
        self.models = {
            name: Whole(run, f"{stage}-{name}") for name in names if (run.bundle.folder / f"{stage}-{name}").is_dir()
        }

    @torch.inference_mode()
    def read(self, texts: Sequence[str], names: Sequence[str]) -> list[Likelihood]:
        rows = [self.models[names[0]].encode(text) for text in texts]
        parts = {name: self.models[name].next_tokens(rows).split([len(row) - 1 for row in rows]) for name in names}
        return [Likelihood([], {name: parts[name][i].tolist() for name in names}, []) for i in range(len(texts))]


def mixture(run: Run, styles: Sequence[str], count: int, generator: random.Random) -> list[Sentence]:
    """As many sentences of each style."""
    return [each for style in styles for each in by_origin(run.of_style(style), count // len(styles), generator)]
