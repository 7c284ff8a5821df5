import json
import math
import random
import re
import shutil

import pytest
import torch

from stylelab.models.joint import MASK
from training.__main__ import train
from training.rollouts import policy_gradient
from training.run import RECIPES
from training.stages import joint, rlst

AXES = {"mood": ["sunny", "gloomy"], "volume": ["loud", "calm"]}


def test_the_reinforce_loss_weights_each_token_by_its_advantage():
    log_probs = [torch.tensor([-1.0, -2.0]), torch.tensor([-3.0])]
    loss = policy_gradient(log_probs, [[0.5, -1.0], [2.0]], [0.75, 0.25])
    assert loss.item() == pytest.approx(0.75 * (0.5 - 2.0) + 0.25 * 6.0)


def test_only_the_step_where_samples_part_is_set_against_the_baseline():
    tokens, rewards = [[7, 8], [7, 9]], [[0.2, 1.0, 0.3], [0.2, -1.0, 0.2]]
    assert rlst.advantages(tokens, rewards, [0.75, 0.25], 0) == [
        pytest.approx([0, 0.5, 0]),
        pytest.approx([0, -1.5, 0]),
    ]
    # The samples' means are 0.5 and -0.2, and so the source's is 0.325.
    assert rlst.advantages(tokens, rewards, [0.75, 0.25], 2)[0] == pytest.approx([0.35, 0.85, 0.35])


def test_the_joint_reward_adds_one_weighted_term_for_each_target_style():
    log_probs = {"sunny": [-1, -2], "gloomy": [-2, -4], "loud": [-3, -1], "calm": [-3, -1]}
    published = joint.Config(per_token=False, styles={"sunny": 1, "loud": 0.5})
    assert joint.reward(log_probs, ("sunny", "loud"), AXES, published) == -3 - 0.5 * 4
    assert joint.reward(log_probs, ("sunny",), AXES, joint.Config(contrast=2)) == pytest.approx(-1.5 + 2 * math.tanh(1))


def test_noise_drops_and_masks_at_the_given_rates():
    noised = joint.noise("word " * 5000, 0.2, 0.1, random.Random(0)).split()
    assert (len(noised), noised.count(MASK)) == (pytest.approx(4000, rel=0.03), pytest.approx(500, rel=0.12))


@pytest.mark.parametrize("baseline", [True, False], ids=["as shipped", "as published"])
@pytest.mark.parametrize("model", ["joint", "rlst"])
def test_reinforcement_learning_alone_raises_its_reward(tiny_run, tmp_path, caplog, model, baseline):
    folder = shutil.copytree(tiny_run, tmp_path / "run")
    shutil.copytree(RECIPES / "tiny", tmp_path / "tiny")
    lr, sources, only_rewards = 0.0005, 4, "denoising = 0\ncontrast = 0\ncontent = 0"
    if model == "rlst":
        # B-GST, given a whole source, leaves room to learn. Larger steps, or fewer sources, diverge on some seeds.
        lr, sources, sentence = (0.0002, 8, 3) if baseline else (0.00008, 4, 0)
        only_rewards = f'start = "bgst"\nsentence = {sentence}'
    (tmp_path / "toy.toml").write_text(
        f'extends = "tiny"\n[stages.{model}]\nsteps = 50\nsources = {sources}\nlr = {lr}\ntop_p = 1\nsupervised = 0\n'
        f"baseline = {json.dumps(baseline)}\ntargets = {{ sunny = 1 }}\n{only_rewards}\n"
    )
    with caplog.at_level("INFO", "training"):
        train(tmp_path / "toy.toml", folder, (model,), cpu=True)
    early, late = map(float, re.findall(r'"reward": (-?[\d.]+)', caplog.text))
    assert late > early
