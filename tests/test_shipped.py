"""The shipped bundle on text as people type it. No test depends on its exact words."""

import pytest

from stylelab import guards
from stylelab.evaluation import outputs, scoring, tasks

pytestmark = [pytest.mark.shipped, pytest.mark.parametrize("model", ["joint", "rlst"])]


@pytest.mark.parametrize("polarity", ["positive", "negative"])
@pytest.mark.parametrize("register", ["formal", "informal"])
def test_each_combination_is_reached(lab, model, polarity, register):
    word, subjects = "terrible" if polarity == "positive" else "excellent", ["service", "hotel", "pizza", "music"]
    frame = "tbh the {} was really {}" if register == "formal" else "The {} was {}."
    found = lab.rewrite([frame.format(subject, word) for subject in subjects], [polarity, register], model)
    good = [r.reached and s in r.text.lower() and word not in r.text for s, r in zip(subjects, found, strict=True)]
    assert sum(good) >= 2, found  # about one combination in ten is missed, and which ones depends on the precision


def test_details_and_layout_come_through(lab, model):
    details = [
        "Okafor",
        "Zoë's Café",
        "$24.99",
        "3/14/26",
        "https://example.com/a?b=1",
        "bo@example.com",
        "@acme",
        "👎🏽",
    ]
    source = (
        "- The pasta at Zoë's Café was terrible for $24.99 👎🏽\n\n"
        "- Dr. Okafor was rude on 3/14/26.\n"
        "2. Support at bo@example.com and @acme was awful, see https://example.com/a?b=1."
    )
    (found,) = lab.rewrite(source, "positive", model)
    assert [detail for detail in details if detail not in found.text] == []
    assert [line[:2] for line in found.text.split("\n")] == ["- ", "", "- ", "2."]
    assert "terrible" not in found.text
    assert "rude" not in found.text


def test_a_question_stays_one_and_a_met_target_stays_put(lab, model):
    question, praise = lab.rewrite(["Why is the staff so rude?", "The staff was wonderful."], "positive", model)
    assert question.text.endswith("?")
    assert (praise.text, praise.reached) == (praise.source, True)


@pytest.mark.data
def test_independent_judges_agree_on_dev_sentences(lab, model):
    task = tasks.load("yelp", "dev", 20)
    assert scoring.score(task, outputs.generate(lab, task, model), perplexity=False)["accuracy"] >= 80


@pytest.mark.parametrize(
    ("source", "rewrite", "lost"),
    [
        ("NASA has confirmed it.", "nasa says so", True),
        ("Priya has confirmed it.", "priya says so", True),
        ("John sent the MRI.", "john sent the MRI", True),
        ("John sent the MRI.", "so John sent the Mri", True),
        ("However, it was VERY late.", "so however, it was very late", False),
        ("Bagels are dry", "The bagels are dry.", False),
        ("THE ENCHILADAS WERE COLD", "The enchiladas were cold.", False),
    ],
)
def test_acronyms_and_opening_names_keep_their_capitals(lab, model, source, rewrite, lost):
    assert guards.recased(source, rewrite, lab.policy(model).encode) == lost
