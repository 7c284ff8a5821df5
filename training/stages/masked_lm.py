"""The joint paper's pretraining: a masked language model (its section 3.1).

    loss = E over x of  mean over the chosen t of  -log P(x_t | x with the chosen tokens hidden)

15% of tokens are chosen; of those, 80% become the mask, 10% a random token, and 10% stay.
Departures: the paper pretrains on Wikipedia, and this stage on the run's own corpus, without dropout. `start` can
name a pretrained BART, whose encoder then takes the place of the pretraining, with `sentences = 0`.
"""

import random

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from training.loop import batches, fit, trainable
from training.run import Run, Settings
from training.stages.classifiers import by_origin
from training.whole import Whole, pad

SHARED = True
CHOSEN, MASKED, REPLACED = 0.15, 0.8, 0.1


class Config(Settings):
    start: str = "bart"  # as `blank_bases` saves it
    sentences: int = 20_000
    lr: float = 1e-3
    batch: int = 32


def hide(row: list[int], mask: int, vocabulary: int, generator: random.Random) -> tuple[list[int], list[int]]:
    """The row with some tokens hidden, and 1 at each of those. The first and last tokens mark its ends, and stay."""
    chosen = [int(0 < place < len(row) - 1 and generator.random() < CHOSEN) for place in range(len(row))]
    shown = list(row)
    for place in (place for place, flag in enumerate(chosen) if flag):
        if (chance := generator.random()) < MASKED + REPLACED:
            shown[place] = mask if chance < MASKED else generator.randrange(vocabulary)
    return shown, chosen


def run(run: Run, config: Config) -> None:
    generator, whole = random.Random(run.seed), Whole(run, config.start)
    mask, size = whole.tokenizer.token_to_id("<mask>"), whole.tokenizer.get_vocab_size()
    rows = [whole.encode(each.text) for each in by_origin(run.sentences, config.sentences, generator)]
    examples = [(row, *hide(row, mask, size, generator)) for row in rows]

    def step(batch: list[tuple[list[int], list[int], list[int]]]) -> tuple[Tensor, dict[str, float]]:
        (tokens, real), (shown, _), (chosen, _) = (pad(list(part), run.device) for part in zip(*batch, strict=True))
        states = whole.model.encoder(shown, real).last_hidden_state
        return cross_entropy(whole.logits(states[chosen.bool()]), tokens[chosen.bool()]), {}

    data = batches([each for each in examples if any(each[2])], config.batch, lambda each: len(each[0]), run.seed)
    fit(run, run.stage, trainable(whole.model.encoder), data, step, config.lr)
    with torch.no_grad():  # the decoder becomes the same network; its cross-attention has never been trained
        for name, module in whole.model.decoder.named_modules():
            if name.endswith(
                ("encoder_attn.q_proj", "encoder_attn.k_proj", "encoder_attn.v_proj", "encoder_attn.out_proj")
            ):
                module.reset_parameters()
        whole.model.decoder.load_state_dict(whole.model.encoder.state_dict(), strict=False)
    whole.save(run.stage)
