"""Rewriting whole texts, sentence by sentence, and saying honestly whether the target was reached."""

from collections.abc import Sequence
from dataclasses import dataclass

from stylelab import ranking
from stylelab.models.batching import together
from stylelab.models.policy import Policy, Request
from stylelab.results import Decoding, Rewrite
from stylelab.rewards.models import RewardModels, Verdict, has
from stylelab.rewards.style import reaches
from stylelab.styles import Target
from stylelab.text import Masked, is_english, sentences
from stylelab.words import Span

ALREADY = 0.8  # a sentence that the classifiers are this sure of is left as it is
BATCH_CHARACTERS = 24_000


@dataclass
class Piece:
    span: Span
    masked: Masked
    text: str
    verdict: Verdict
    english: bool


def neutral(verdict: Verdict, style: str) -> bool:
    probabilities, _ = verdict[style]
    return reaches(probabilities, -1)


def missed(verdicts: Sequence[Verdict], target: Target) -> list[str]:
    """The target styles that a text lacks. It has a style if a sentence has it, and the others have it or none."""
    return [
        style
        for style in target
        if not any(has(verdict, style) for verdict in verdicts)
        or not all(has(verdict, style) or neutral(verdict, style) for verdict in verdicts)
    ]


def read(rewards: RewardModels, texts: Sequence[str], target: Target) -> list[list[Piece]]:
    """Each text's sentences, with the classifiers' verdicts."""
    found = [[(span, Masked.of(text[slice(*span)])) for span in sentences(text)] for text in texts]
    flat = [masked.text for group in found for _, masked in group]
    verdicts = iter(rewards.verdicts(flat, [target] * len(flat)))
    return [
        [
            Piece(span, masked, masked.original, next(verdicts), is_english(masked.original, rewards.familiar))
            for span, masked in group
        ]
        for group in found
    ]


def rewrite(
    name: str, policy: Policy, rewards: RewardModels, texts: Sequence[str], target: Target, decoding: Decoding
) -> list[Rewrite]:
    groups = read(rewards, texts, target)
    # Within a paragraph, a sentence that takes no side ("I went on Tuesday.") is not forced to take one.
    work = [
        (piece, len(group) == 1 or not all(neutral(piece.verdict, s) or has(piece.verdict, s) for s in target))
        for group in groups
        for piece in group
        if piece.english and ranking.sureness(piece.verdict) < ALREADY
    ]

    def run(batch: list[tuple[Request, bool]]) -> list[list[ranking.Ranked]]:
        requests, insist = zip(*batch, strict=True)
        return [pool[:1] for pool in ranking.candidates(policy, rewards, requests, decoding, insist)]

    budget = BATCH_CHARACTERS // (decoding.width // 2 + 1 if decoding.method in ("beam", "top-p") else 1)
    budget //= 2 if rewards.paraphrases(target) else 1  # nearly every search for one widens, which fills the cache
    jobs = [(Request(piece.masked.text, target), insist) for piece, insist in work]
    pools = together((policy, decoding), run, jobs, lambda job: _cost(job[0].source), budget)
    for (piece, _), pool in zip(work, pools, strict=True):
        if pool and not pool[0].fault and (ranking.reached(pool[0].verdict) or not ranking.reached(piece.verdict)):
            piece.text, piece.verdict = piece.masked.restore(pool[0].found.text), pool[0].verdict
    return [_assemble(name, text, group, target) for text, group in zip(texts, groups, strict=True)]


def _cost(sentence: str) -> int:
    """A sentence's share of a batch. A long one needs branches more often, and they fill the decoder's cache."""
    return len(sentence) + 10 + max(len(sentence) - 70, 0) * 4


def _assemble(name: str, source: str, pieces: list[Piece], target: Target) -> Rewrite:
    parts, end = [], 0
    for piece in pieces:
        parts += [source[end : piece.span[0]], piece.text]
        end = piece.span[1]
        if piece.text[-1].isalnum() and piece is not pieces[-1] and source[end : end + 1] == " ":
            last = piece.masked.original[-1]  # the next sentence follows on this line, so the mark between them stays
            parts.append(last if last in ".!?,;" else "")
    text = "".join(parts) + source[end:]
    note = shortfall(pieces, target)
    if not note and text == source:
        return Rewrite(source, name, text, target, True, f"The text is already {' and '.join(target)}.")
    return Rewrite(source, name, text, target, not note, note)


def shortfall(pieces: Sequence[Piece], target: Target) -> str:
    """Why a text does not count as in the target style, or "" if it does."""
    if not pieces:
        return "There are no words to rewrite."
    if not all(piece.english for piece in pieces):
        whole = not any(piece.english for piece in pieces)
        return f"{'The' if whole else 'Part of the'} text does not seem to be English, and was left as it is."
    if lacking := missed([piece.verdict for piece in pieces], target):
        return f"The style classifier does not read this as {' or '.join(lacking)}."
    return ""
