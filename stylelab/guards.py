"""Checks that a rewrite must pass. They only ever reject a model's candidate; they write nothing."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files

from stylelab import words

PERSONS = [
    re.compile(r"\b(?:i|im|ive|me|my|mine|myself|we|us|our|ours|imo|imho|idk|lemme|gimme|let's)\b", re.IGNORECASE),
    re.compile(r"\b(?:you|u|ya|ur|your|youre|yours|yourself|y'all)\b", re.IGNORECASE),
]
STUTTER = re.compile(r"\b([a-z]+)(?:,? and|,|,? but)? \1\b")
STAMMER = re.compile(r"([a-z]{4,})\1|([a-z][a-z.])\2\2|\b((?:\w+ ){2,3})\3")
NAME_LEAD = 2  # "However" comes a little before "however", and "John" far before "john"
LONG_WORD = 8  # letters
STAND_IN = re.compile(r"\[[A-Z]{1,2}\]")
GLUED = re.compile(rf"(?<=\w){STAND_IN.pattern}|{STAND_IN.pattern}(?=\w)")
SENTENCE_ENDS = {".", "!", "?", ":", '"', "(", "-"}
ABBREVIATIONS = {"Mr", "Mrs", "Ms", "Dr", "St", "Prof"}


@cache
def _word_list() -> frozenset[str]:
    return frozenset((files("better_profanity") / "profanity_wordlist.txt").read_text(encoding="utf-8").split("\n"))


def profanities(text: str) -> set[str]:
    return set(words.split(text.lower())) & _word_list()


def _headline(tokens: Sequence[str]) -> bool:
    """In a headline, or in shouting, capitals mark nothing."""
    alphabetic = [token for token in tokens if token.isalpha()]
    return len(alphabetic) > 2 and all(token[0].isupper() for token in alphabetic)


def recased(source: str, rewrite: str, encode: Callable[[str], Sequence[int]]) -> bool:
    """Whether an acronym, or a name that opens the sentence, has lost capitals. Its place cannot tell it from a word.

    A byte-pair vocabulary can: it is in order of frequency, and has an ordinary word whole, and sooner in lower case.
    """
    before, after = (re.findall(r"[A-Za-z]{2,}", text) for text in (source, rewrite))
    if _headline(before):
        return False
    for word in set(before) - set(after):
        article = r"(?<!the )(?<!\ba )(?<!\ban )" * word.istitle()  # "Bagels" may become "the bagels"
        if word.islower() or not re.search(rf"(?i){article}\b{word}\b", rewrite):
            continue
        lower, typed = encode(word.lower()), encode(word)
        if len(lower) > 1 or (len(typed) == 1 and NAME_LEAD * typed[0] < lower[0]):
            return True
    return False


def protected(text: str) -> Counter[str]:
    """What must come through as it is: numbers, names, and the stand-ins for links and emoji."""
    tokens = words.split(text)
    found = Counter(STAND_IN.findall(text)) + Counter(re.findall(r"[$]?\d+(?:[.,:/-]\d+)*%?", text))
    if _headline(tokens):
        return found
    for place, token in enumerate(tokens):
        opens = not place or (tokens[place - 1] in SENTENCE_ENDS and tokens[place - 2] not in ABBREVIATIONS)
        stem = token.removesuffix("'s")
        if stem.isalpha() and not stem.isupper() and stem[opens:] != stem[opens:].lower():
            found[stem] += 1
    return found


def _whole(item: str) -> str:
    """A pattern for an item that has not grown longer."""
    return rf"(?<![^\W\d]){item}(?![^\W\d])" if item.isalpha() else rf"(?<!\d){re.escape(item)}(?!\d)"


def _repeats(text: str) -> list[int]:
    """Counts of stutters, of stammers, and of long words, names and runs of three words that come again."""
    found = re.findall(r"[\w']+", text.lower())
    names = {name.lower() for name in protected(text)}
    counts = Counter[tuple[str, ...]](zip(found, found[1:], found[2:], strict=False))
    counts.update((word,) for word in found if len(word) >= LONG_WORD or word in names)
    return [*(len(each.findall(text.lower())) for each in (STUTTER, STAMMER)), counts.total() - len(counts)]


def fault(source: str, rewrite: str) -> str:
    """Why a rewrite may not be shown, or "" if it may."""
    if not any(character.isalnum() for character in rewrite) or "\ufffd" in rewrite or "\n" in rewrite:
        return "is not a sentence"
    kept, glued = protected(source), len(GLUED.findall(rewrite)) > len(GLUED.findall(source))
    if any(len(re.findall(_whole(each), rewrite)) < count for each, count in kept.items()) or glued:
        return "loses a name, number or link"
    if any(Counter(re.findall(p, rewrite)) - Counter(re.findall(p, source)) for p in (r"\d+", STAND_IN)):
        return "invents a number or link"
    if "?" in source and "?" not in rewrite:
        return "is no longer a question"
    if "?" in rewrite and "?" not in source and source.endswith((".", "!")):
        return "has become a question"
    before, after = ({i for i, person in enumerate(PERSONS) if person.search(text)} for text in (source, rewrite))
    if before - after and after - before:
        return "changes the speaker"
    if profanities(rewrite) - profanities(source):
        return "adds profanity"
    if any(new > old for old, new in zip(_repeats(source), _repeats(rewrite), strict=True)):
        return "repeats a word"
    if 2 * len(rewrite.split()) + 2 < len(source.split()):
        return "drops half of the sentence"
    return ""
