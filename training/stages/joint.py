"""The joint-discriminator model's training (its paper's equations 1 to 6):

    L     = lambda_DAE L_DAE + sum_i lambda_i L_i
    L_DAE = E over x in the mixed corpora of  -log P(x | noise(x)),   noise drops and masks words
    L_i   = E over x' ~ P(. | x) of  (r_i(x') - r_i(x)) (-log P(x' | x))
    r_i   = sum_t log P_i(x_t | x_<t),   P_i the language model of target style i

Departures from the paper. One generator serves every target, so it reads the target's tags (L_DAE is then on the
mixture of that target's corpora); and x' is sampled from the clean source, as it is when a user asks.
A recipe can turn off the rest:
- `discriminators`: without it, the P_i are the bundle's, which are adapters on a GPT.
- `per_token`: r_i is divided by the length. Summed, it pays for shorter text.
- `contrast`: r_i gains this multiple of tanh(d / 3), where d is how much likelier the text is under style i's model
  than under its rival's. On its own, a language model pays more for commonplace text than for style.
- `content`: the reward gains this multiple of the words kept; or `reworded`, where the meaning must stay, since there
  it is the wording that has to change.
- `baseline`: the mean reward of the source's samples takes the place of r_i(x), and a sample that fails a guard
  gets the lowest reward of its group, less 1.
- `supervised`: a likelihood loss on the warm start's pairs stays on.
- `variety`: the reward loses this multiple of how worn its commonest added word is, so that no pet word pays.
- `meaning`: the reward loses this multiple of the drift in meaning, on the axes where the meaning must stay.
"""

import math
import random
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean

from torch import Tensor

from stylelab.models.joint import MASK
from stylelab.models.policy import Request
from stylelab.rewards.content import overlap
from stylelab.rewards.discriminator import contrast, discriminator_reward
from stylelab.rewards.models import RewardModels
from stylelab.styles import Axes, Target, rivals
from training import generators
from training.loop import batches, draw, fit, trainable
from training.rollouts import RolloutSettings, Wear, policy_gradient, roll
from training.run import Pair, Run
from training.whole import Discriminators, mixture

SHARED = True
TOKENS = 16  # puts the sum over a sample's tokens on the scale of the losses that are means


class Config(RolloutSettings):
    denoising: float = 1.0  # lambda_DAE
    styles: dict[str, float] | float = 1.0  # lambda_i
    drop: float = 0.1
    mask: float = 0.1
    per_token: bool = True
    contrast: float = 0.0
    content: float = 0.0
    reworded: float | None = None
    discriminators: str = ""  # a `causal_lms` stage


def noise(text: str, drop: float, mask: float, generator: random.Random) -> str:
    kept = [(word, chance) for word in text.split() if (chance := generator.random()) >= drop]
    return " ".join(MASK if chance < drop + mask else word for word, chance in kept) or MASK


def denoising_pairs(
    run: Run, targets: Collection[str], count: int, drop: float, mask: float, generator: random.Random
) -> list[Pair]:
    """Noised sentences from the corpora of each target's styles."""
    return [
        Pair(noise(each.text, drop, mask, generator), target, each.text)
        for target in (tuple(name.split(",")) for name in targets)
        for each in mixture(run, target, count // len(targets) + len(target), generator)
    ]


def reward(log_probs: Mapping[str, Sequence[float]], target: Target, axes: Axes, config: Config) -> float:
    """sum_i lambda_i r_i for one text."""
    total = 0.0
    for style in target:
        weight = config.styles.get(style, 1.0) if isinstance(config.styles, dict) else config.styles
        total += weight * discriminator_reward(log_probs[style], config.per_token)
        if config.contrast:
            total += config.contrast * math.tanh(contrast(log_probs, style, rivals(axes, style)) / 3)
    return total


def run(run: Run, config: Config) -> None:
    generator, models = random.Random(run.seed), RewardModels(run.bundle, run.device)
    pairs = [pair for stage in config.pairs for pair in run.pairs(stage)]
    policy = generators.load(run, "joint", config)
    sources = generators.requests(run, config.targets, config.steps * config.sources, generator, config.longest)
    targets = config.targets or generators.default_targets(run)
    mixed = denoising_pairs(run, targets, 4 * config.steps * config.sources, config.drop, config.mask, generator)
    language = Discriminators(run, config.discriminators) if config.discriminators else models.language
    worn = Wear(pairs)

    def step(batch: list[Request]) -> tuple[Tensor, dict[str, float]]:
        denoising = generators.anchor(policy, mixed, batch, config.denoising, len(batch) // 2 + 1)
        loss = denoising + generators.anchor(policy, pairs, batch, config.supervised)
        groups = roll(policy, models, batch, config, run.recipe.seed) if config.styles or config.contrast else {}
        if not groups:
            return loss, {}
        log_probs = policy.log_probs(list(groups), [[sample.text for sample in samples] for samples in groups.values()])
        wanted = {
            each: [s.text for s in samples] + [each.source] * (not config.baseline) for each, samples in groups.items()
        }
        read = {}
        for target in dict.fromkeys(each.to for each in wanted):
            names = [name for style in target for name in (style, *rivals(run.axes, style) * bool(config.contrast))]
            texts = [text for each, group in wanted.items() if each.to == target for text in group]
            read[target] = dict(zip(texts, language.read(texts, names), strict=True))
        means, kept = [], []
        for ((source, target), samples), group in zip(groups.items(), log_probs, strict=True):
            texts = wanted[Request(source, target)]
            content = config.reworded if models.paraphrases(target) and config.reworded is not None else config.content
            rewards = [
                reward(read[target][text].log_probs, target, run.axes, config)
                + content * overlap(source, text)
                - config.variety * worn(Pair(source, target, text))
                for text in texts
            ]
            for number, sample in enumerate(samples):
                rewards[number] -= config.meaning * sample.strain
            shares = [sample.share for sample in samples]
            means.append(fmean(rewards[: len(samples)], shares))
            kept.append(fmean((overlap(source, sample.text) for sample in samples), shares))
            if config.baseline:
                rewards = [min(rewards) - 1 if s.faulty else r for r, s in zip(rewards, samples, strict=True)]
            base = fmean(rewards, shares) if config.baseline else rewards.pop()
            loss = loss + policy_gradient(group, [[r - base] for r in rewards], shares) / (TOKENS * len(batch))
        return loss, {"reward": fmean(means), "kept": fmean(kept), "denoising": denoising.item()}

    data = batches(sources, config.sources, lambda request: len(request.source), run.seed)
    fit(run, run.stage, trainable(policy), data, step, config.lr)
    generators.show(policy, draw(sources, 8, generator))
    generators.save(run, policy)
