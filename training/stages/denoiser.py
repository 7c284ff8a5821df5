"""The joint paper's generator, put together and taught to denoise (its equation 1):

    L_DAE = E over x in the mixed corpora of  -log P(x | noise(x))

The encoder is the masked language model, the decoder is the language model of the mixed styles, and the
cross-attention between them is new. The result is saved as a base model for the `joint` stage.
Departure: the paper trains every weight under both losses at once. Here every weight learns to denoise first, and
`joint` then trains an adapter under both. The encoder reads style names after the sentence, as `joint` will give it.
"""

import random

from torch import Tensor

from stylelab.models.joint import prompt
from stylelab.models.policy import Request
from training.loop import batches, fit, trainable
from training.run import Pair, Run, Settings
from training.stages.joint import denoising_pairs
from training.whole import BOS, EOS, Whole, pad

SHARED = True


class Config(Settings):
    start: str = "causal_lms"
    targets: list[str]  # each is denoised on the mixture of its styles' corpora
    sentences: int = 40_000
    drop: float = 0.1
    mask: float = 0.1
    lr: float = 1e-3
    batch: int = 32


def run(run: Run, config: Config) -> None:
    whole = Whole(run, config.start)
    pairs = denoising_pairs(run, config.targets, config.sentences, config.drop, config.mask, random.Random(run.seed))

    def step(batch: list[Pair]) -> tuple[Tensor, dict[str, float]]:
        tokens, real = pad([prompt(whole.tokenizer, Request(a, to), BOS, EOS) for a, to, _ in batch], run.device)
        states = whole.model.encoder(tokens, real).last_hidden_state
        rows = [whole.encode(pair.text) for pair in batch]
        return -whole.next_tokens(rows, encoder_hidden_states=states, encoder_attention_mask=real).mean(), {}

    data = batches(pairs, config.batch, lambda pair: len(whole.encode(pair.text)), run.seed)
    fit(run, run.stage, trainable(whole.model), data, step, config.lr)
    whole.save(run.stage)
