import csv
import random
import re
from importlib.resources import files

import pytest

from training.contrasts import halves, leaning
from training.run import DATA, Pair
from training.stages.pairs import OPPOSITE
from training.stages.written import paired

FOUR = {(): "it stinks", ("positive",): "it rocks", ("formal",): "It is poor.", ("positive", "formal"): "It is fine."}


def test_four_versions_make_twelve_pairs_that_name_what_changes():
    pairs = list(paired(FOUR, 0, random.Random(0)))
    assert len(set(pairs)) == 12
    assert Pair("it rocks", ("negative", "formal"), "It is poor.") in pairs
    assert Pair("It is fine.", ("informal",), "it rocks") in pairs
    assert Pair("It is fine.", ("negative",), "It is poor.") in pairs


def test_a_style_that_is_already_met_may_be_asked_for_too():
    assert Pair("It is fine.", ("negative", "formal"), "It is poor.") in paired(FOUR, 1, random.Random(0))


def test_an_invented_group_needs_no_real_sentence():
    pairs = paired({("negative",): "Bad.", ("positive",): "Good."}, 0, random.Random(0))
    assert set(pairs) == {("Bad.", ("positive",), "Good."), ("Good.", ("negative",), "Bad.")}


@pytest.mark.parametrize(
    ("source", "rewrite", "wanted"),
    [
        ("Cold soup, rude staff.", "Hot soup, kind staff.", ["Cold soup, kind staff.", "Hot soup, rude staff."]),
        ("Cold soup, and an egg.", "Hot soup, and a pear.", []),
        ("Cold and rude.", "Hot and rude.", []),
    ],
)
def test_a_half_turned_sentence_has_a_telling_edit_on_each_side(source, rewrite, wanted):
    lean = leaning(["hot kind soup"] * 50, ["cold rude soup"] * 50)
    assert halves(source, rewrite, lean) == wanted


def test_the_written_rewrites_are_well_formed_and_apart_from_the_test_sentences():
    with (files("stylelab.evaluation") / "model_written.tsv").open(encoding="utf-8") as table:
        held_out = {row["text"].lower() for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)}
    lines = [line for path in (DATA / "written").glob("*.tsv") for line in path.read_text().splitlines()]
    assert len(lines) > 20_000
    for key, styles, text in (line.split("\t") for line in lines):
        assert re.fullmatch("[0-9a-f]{12}", key)
        assert set(styles.split(",")) <= set(OPPOSITE)
        assert text.lower() not in held_out
