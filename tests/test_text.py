import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylelab import StylelabError, guards, words
from stylelab.styles import parse_target
from stylelab.text import MAX_SENTENCE, Masked, sentences

AXES = {"sentiment": ["negative", "positive"], "formality": ["informal", "formal"]}
TYPED = st.lists(st.sampled_from([*"ab Z.!?\n\t-1)'’“é😀👍🏽\u200d[]_@/", "http://x.y", "[A]", "\r\n", "Dr. "])).map(
    "".join
)


@pytest.mark.parametrize("to", ["positive,formal", " Formal + POSITIVE", ["formal", "positive", "formal"]])
def test_a_target_is_read_however_it_is_typed(to):
    assert parse_target(AXES, to) == ("positive", "formal")


@pytest.mark.parametrize(
    ("to", "message"),
    [
        ("positive,negative", "cannot be both negative and positive"),
        ("happy", "no style 'happy'"),
        ([], "at least one"),
    ],
)
def test_a_bad_target_is_refused(to, message):
    with pytest.raises(StylelabError, match=message):
        parse_target(AXES, to)


def test_list_marks_line_breaks_and_edge_emoji_stay_outside_sentences():
    text = "- Bad soup. Dr. Li was rude! 👎🏽\r\n\r\n  2) It cost $4.50\n3.) Cold\n> 😀 so sad\n---\n"
    assert [text[a:b] for a, b in sentences(text)] == [
        "Bad soup.",
        "Dr. Li was rude!",
        "It cost $4.50",
        "Cold",
        "so sad",
    ]


@given(TYPED | st.text())
def test_sentences_are_in_order_within_lines_and_never_padded(text):
    spans = sentences(text)
    assert [place for span in spans for place in span] == sorted(place for span in spans for place in span)
    assert all(text[a:b] == text[a:b].strip() != "" and "\n" not in text[a:b] for a, b in spans)


@pytest.mark.parametrize("text", ["it was bad, and " * 200, "x" * 3000])
def test_a_run_on_sentence_is_split_and_nothing_is_lost(text):
    parts = [text[a:b] for a, b in sentences(text)]
    assert max(map(len, parts)) <= MAX_SENTENCE
    assert "".join(parts).replace(" ", "") == text.replace(" ", "")


def test_what_a_model_would_garble_is_hidden_and_comes_back():
    masked = Masked.of("Zoë’s “café” 👍🏽 is bad: see https://a.b/c?d=1, @bo, a@b.co or [A].")
    assert masked.text == '[A]\'s "[B]" [C] is bad: see [D], [E], [F] or [G].'
    assert masked.restore(masked.text.replace("bad", "fine")) == masked.original.replace("bad", "fine")


@given(TYPED | st.text(max_size=200))
def test_a_model_reads_only_printable_ascii(text):
    masked = Masked.of(text)
    assert masked.text.isascii()
    assert masked.text.isprintable()
    assert masked.restore(masked.text) == text


def test_words_keep_links_numbers_contractions_and_emoji_whole():
    assert words.split("I don't owe $4.50 to a@b.co 👍🏽!") == [
        "I",
        "don't",
        "owe",
        "$",
        "4.50",
        "to",
        "a@b.co",
        "👍🏽",
        "!",
    ]


@pytest.mark.parametrize(
    ("source", "rewrite", "fault"),
    [
        ("We met Priya there.", "We met Maria there.", "loses a name"),
        ("Dr. Li was rude.", "Dr. was kind.", "loses a name"),
        ("My iPhone died.", "My phone lasted.", "loses a name"),
        ("It cost $4.50.", "It cost $4.", "loses a name, number"),
        ("We waited 5 hours.", "We waited 55 hours.", "loses a name, number"),
        ("See [A] now.", "See now.", "loses a name, number or link"),
        ("We waited long.", "We waited 5 minutes.", "invents a number"),
        ("Is it bad?", "It is good.", "no longer a question"),
        ("It is bad.", "Is it good?", "become a question"),
        ("I hate it.", "You love it.", "changes the speaker"),
        ("It is good.", "It is shit.", "adds profanity"),
        ("Slow and rude.", "Great and great.", "repeats a word"),
        ("We met Issak there.", "We met Issakak there.", "loses a name"),
        ("Bad pasta at [A]'s.", "Good pasta at [A]s.", "loses a name"),
        ("Bad pasta at Luigi's.", "Good pasta at Luigis.", "loses a name"),
        ("He told u.s. staff.", "he told u.s.s.s.s. staff", "repeats a word"),
        ("I cannot talk to him.", "I can talk to talk to him.", "repeats a word"),
        ("it can spread", "It is evident that it is evident that it can spread.", "repeats a word"),
        ("Then we left.", "Subsequently, we subsequently left.", "repeats a word"),
        ("It is odd, said Miller.", "Miller told Miller it is odd.", "repeats a word"),
        ("The soup that we had on our first night was cold.", "Great soup.", "drops half"),
        ("Bad.", "...", "not a sentence"),
    ],
)
def test_a_faulty_rewrite_is_caught(source, rewrite, fault):
    assert fault in guards.fault(source, rewrite)


@pytest.mark.parametrize(
    ("source", "rewrite"),
    [
        ("Terrible service at Luigi's for $20.", "Great service at Luigi's for $20."),
        ("The food was AWFUL.", "The food was GREAT."),
        ("Worst Pizza Ever", "Best Pizza Ever"),
        ("love this shit", "I love this shit."),
        ("why is it slow", "Why is it slow?"),
    ],
)
def test_a_sound_rewrite_passes(source, rewrite):
    assert guards.fault(source, rewrite) == ""


@pytest.mark.parametrize(("opening", "closing"), ['""', "()", "“”"])
def test_a_long_quotation_is_still_split_into_its_sentences(opening, closing):
    text = f"He said {opening}Go away. " + "The soup wasn't warm. " * 30 + f"Never again{closing}, and left."
    assert [text[a:b] for a, b in sentences(text)][1:-1] == ["The soup wasn't warm."] * 30


@pytest.mark.parametrize(
    "link",
    ["http://a.com/P.jsp?MID=36&Id=2", "www.a.com/Hi!There.Now", "Bo.Li@Ab.Com", "https://a.b/" + "c?D." * 150 + "e"],
)
def test_no_sentence_begins_or_ends_inside_a_link(link):
    text = f"It is bad. See {link} for more. Why?"
    start, found = text.index(link), sentences(text)
    assert [cut for span in found for cut in span if start < cut < start + len(link)] == []
    assert [text[slice(*span)] for span in (found[0], found[-1])] == ["It is bad.", "Why?"]
