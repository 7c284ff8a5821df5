"""Each reward against values worked out by hand."""

import math

import pytest
import torch

from benchmarks.plain import plain_model
from stylelab import Weights
from stylelab.rewards.content import content_reward, overlap
from stylelab.rewards.discriminator import contrast, discriminator_reward
from stylelab.rewards.fluency import fluency_reward
from stylelab.rewards.language import FLUENCY
from stylelab.rewards.style import Reading, style_reward
from training.run import RECIPES

ATTENTION = [0.1, 0.5, 0.05, 0.3, 0.05]


def test_the_most_attended_words_get_the_predicted_styles_probability():
    assert style_reward(Reading([0.1, 0.8, 0.1], ATTENTION), 1, 0.25) == [0, 0.8, 0, 0.8, 0]
    assert style_reward(Reading([0.1, 0.8, 0.1], ATTENTION), 1, 0.2) == [0, 0.8, 0, 0, 0]


@pytest.mark.parametrize("probabilities", [[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]], ids=["the rival", "neither"])
def test_a_miss_is_charged_the_probability_of_what_was_predicted(probabilities):
    assert style_reward(Reading(probabilities, ATTENTION), 1, 0.25) == [0, -0.7, 0, -0.7, 0]


def test_fluency_is_the_probability_less_the_baseline():
    assert fluency_reward([math.log(0.5), math.log(0.02)], 0.1) == pytest.approx([0.4, -0.08])


def test_content_is_bleu_against_the_source():
    assert content_reward("a b c d e", "a b c d x") == pytest.approx((4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)
    assert content_reward("Good soup.", "good soup.") == pytest.approx(1)
    assert content_reward("a b", "x y") == 0


def test_overlap_is_the_f1_of_words():
    assert overlap("The soup was cold.", "the soup was really hot!") == pytest.approx(2 * 3 / (4 + 5))


def test_the_discriminator_sums_or_averages_log_probabilities():
    assert (discriminator_reward([-1, -2, -3], per_token=False), discriminator_reward([-1, -2, -3])) == (-6, -2)
    assert contrast({"a": [-1, -1], "b": [-2, -3], "c": [-2, -1]}, "a", ["b", "c"]) == 1


def test_the_total_has_the_papers_weights():
    assert Weights().total(style=0.8, content=0.5, fluency=-0.1) == pytest.approx(0.8 + 0.15 - 0.1)


@pytest.mark.parametrize(("name", "file"), [(FLUENCY, "fluency"), ("gloomy", "lm-gloomy")])
def test_a_shared_trunk_gives_what_a_whole_language_model_gives(tiny_lab, name, file):
    models, text = tiny_lab.rewards.language, "The soup was grim today."
    ids, _ = models.encode(text)
    with torch.no_grad():
        logits = plain_model(tiny_lab.bundle, "lm", models.layers, file)(
            torch.tensor([[models.end, *ids[:-1]]])
        ).logits[0]
    found = models.read(["Hey.", text], [FLUENCY, "sunny", "gloomy"])[1].log_probs[name]
    assert found == pytest.approx(logits.log_softmax(-1)[range(len(ids)), ids].tolist(), abs=1e-3)


def test_each_styles_language_model_prefers_its_own_style(tiny_lab):
    for own, other in (("sunny", "gloomy"), ("gloomy", "sunny")):
        texts = (RECIPES / "tiny" / f"{own}.txt").read_text().splitlines()
        read = tiny_lab.rewards.language.read(texts, [own, other])
        assert sum(contrast(each.log_probs, own, [other]) > 0 for each in read) > 0.7 * len(texts)


def test_a_classifier_reads_and_attends_as_plain_transformers_does(tiny_lab):
    classifier, text = tiny_lab.rewards.classifier("mood"), "the soup was grim today."
    plain = plain_model(tiny_lab.bundle, "classifier", classifier.layers, "classifier-mood")
    plain.set_attn_implementation("eager")
    with torch.no_grad():
        wanted = plain(torch.tensor([classifier.tokenizer.encode(text).ids]), output_attentions=True)
        chances = classifier.output(wanted.last_hidden_state[0, 0]).softmax(-1).tolist()
    found = classifier.read(["well, the room was dull here again.", text], (1, 0))[1]
    assert found.probabilities == pytest.approx(chances, abs=1e-4)
    assert found.attention == pytest.approx(wanted.attentions[1][0, 0, 0, 1:-1].tolist(), abs=1e-4)
