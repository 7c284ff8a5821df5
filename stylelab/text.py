"""Text as people type it, in and out: the sentences to rewrite, and everything around them that must not change."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise, product
from string import ascii_uppercase
from typing import Any, NamedTuple

import regex
from sentencex import get_sentence_boundaries

from stylelab.guards import STAND_IN
from stylelab.words import LINK, Span

MAX_SENTENCE = 250  # characters; a longer sentence goes in parts, so that even its bytes fit a model's 1,024 positions
FOREIGN_MARGIN = 12.0  # nats by which another language must beat English
LINE = regex.compile(r"[^\n\r\t\v\f\x85\u2028\u2029]+")
EMOJI = r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}])\X"
OPENING = regex.compile(rf"(?:\s|[-*+•–—>#]+(?=\s)|\(?(?:\d{{1,3}}|[a-z])(?:\.\)|[.)])(?=\s)|\[[ xX]\]|{EMOJI})*")
CLOSING = regex.compile(r"(?r)[\s\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}\u200d\ufe0f]*")
UNQUOTED = str.maketrans(dict.fromkeys("\"'“”‘’()[]{}", " "))
PLAIN = str.maketrans("’‘“”\xa0", "''\"\" ")
# Links, text that looks like a stand-in, code, and words that the models' vocabularies only spell byte by byte.
FRAGILE = regex.compile(
    rf"{LINK}|{STAND_IN.pattern}|`[^`]+`|<[^<>\s]+>|[^\s]{{30,}}|(?<!\w)\w*_\w*|(?<![a-zA-Z\d])(?:[a-zA-Z\d]*(?=[^\x20-\x7e])\X)+[a-zA-Z\d]*"
)
STAND_INS = ["[" + "".join(letters) + "]" for size in (1, 2) for letters in product(ascii_uppercase, repeat=size)]


def sentences(text: str) -> list[Span]:
    """Where the sentences are. Line breaks, list marks, and white space or emoji at either end lie outside them."""
    found, text = [], regex.sub(LINK, _uncuttable, text)
    for line in LINE.finditer(text):
        start = OPENING.match(text, line.start(), line.end()).end()
        for boundary in _boundaries(text[start : line.end()], start):
            for first, last in _parts(text, *boundary):
                first = OPENING.match(text, first, last).end()
                last = CLOSING.match(text, first, last).start()
                if regex.search(r"\p{L}", text[first:last]):
                    found.append((first, last))
    return found


def _uncuttable(link: Any) -> str:
    """A link as the splitter may see it. One that is too long to share a part lies between sentences, like a break."""
    return "\n" * len(link[0]) if len(link[0]) > MAX_SENTENCE // 2 else re.sub(r"(?<=.)\W", "x", link[0])


def _boundaries(line: str, offset: int) -> Iterator[Span]:
    """The splitter never cuts between quotes or brackets, so one stray mark can join a page of sentences."""
    for boundary in get_sentence_boundaries("en", line):
        start, end = boundary["start_index"], boundary["end_index"]
        if end - start > MAX_SENTENCE and (bare := line[start:end].translate(UNQUOTED)) != line[start:end]:
            yield from _boundaries(bare, offset + start)
        else:
            yield offset + start, offset + end


def covering(text: str) -> list[Span]:
    """The sentences, widened to hold every word: a list mark joins the one after it, an emoji the one before."""
    found = []
    for line in LINE.finditer(text):
        cuts = [0, *(start for start, _ in sentences(line[0])[1:]), len(line[0])]
        for start, end in pairwise(line.start() + cut for cut in cuts):
            parts = (regex.search(r"\S(?:.*\S)?", text, pos=a, endpos=b) for a, b in _parts(text, start, end))
            found += [part.span() for part in parts if part]
    return found


def _parts(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > MAX_SENTENCE:
        window = text[start + MAX_SENTENCE // 4 : start + MAX_SENTENCE]
        marks = (window.rfind(mark) for mark in (". ", "; ", ", ", " "))
        cut = start + MAX_SENTENCE // 4 + next((place + 1 for place in marks if place >= 0), len(window))
        yield start, cut
        start = cut
    yield start, end


class Masked(NamedTuple):
    """A sentence as a model reads it, with stand-ins such as [A] for what it could only garble."""

    original: str
    text: str
    hidden: dict[str, str]

    @classmethod
    def of(cls, sentence: str) -> "Masked":
        hidden: dict[str, str] = {}

        def hide(match: Any) -> str:
            stand_in = STAND_INS[len(hidden)]
            hidden[stand_in] = sentence[match.start() : match.end()]
            return stand_in

        return cls(sentence, re.sub(" +", " ", FRAGILE.sub(hide, sentence.translate(PLAIN))), hidden)

    def restore(self, rewrite: str) -> str:
        if rewrite == self.text:
            return self.original
        if "’" in self.original and "'" not in self.original:
            rewrite = rewrite.replace("'", "’")
        if "“" in self.original and '"' not in self.original:
            rewrite = re.sub(r'(?<![^\s(])"', "“", rewrite).replace('"', "”")
        return STAND_IN.sub(lambda match: self.hidden.get(match[0], match[0]), rewrite)


def is_english(sentence: str, familiar: Callable[[str], bool]) -> bool:
    """Language identification errs on short text, so it is asked only when many words are not `familiar`."""
    found = regex.findall(r"\p{L}+", regex.sub(LINK, "", sentence).lower())
    if 3 * sum(map(familiar, found)) >= 2 * len(found):
        return True
    import py3langid  # takes a second

    scores = dict(py3langid.rank(sentence))
    return bool(max(scores.values()) - scores["en"] < FOREIGN_MARGIN)
