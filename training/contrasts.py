"""Examples for a classifier, from pairs of sentences that differ in little but their style.

Trained on corpora alone, a classifier passes a rewrite that changed only one of two clauses.
"""

import math
import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from stylelab import words
from training.run import Pair, Run

Example = tuple[str, list[float]]  # a text, with the weight of each style and last of "neither"
Lean = Callable[[str], float]
TELLING = 2.0  # log-odds by which an edit must move toward the target to count as carrying the style
CLAUSE_BREAK = re.compile(r"[,;]| (?:and|but) ")


def leaning(own: Sequence[str], others: Sequence[str]) -> Lean:
    """A function that gives the log-odds of a text's words between two corpora."""
    a, b = (Counter(word for text in texts for word in words.split(text.lower())) for texts in (own, others))
    prior = math.log(a.total() / b.total())
    return lambda text: sum(math.log((a[word] + 3) / (b[word] + 3)) - prior for word in words.split(text.lower()))


def halves(source: str, rewrite: str, lean: Lean) -> list[str]:
    """The rewrite with one clause left as it was, for each way of cutting it between two edits that carry the style."""
    old, new = (re.findall(r"\s*(?:[\w']+|\S)", text) for text in (source, rewrite))
    found = []
    for i, j, size in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
        if CLAUSE_BREAK.search("".join(old[i : i + size]) + " "):
            heads, tails = ("".join(old[:i]), "".join(new[:j])), ("".join(old[i:]), "".join(new[j:]))
            if all(lean(after) - lean(before) > TELLING for before, after in (heads, tails)):
                found += [heads[0] + tails[1], heads[1] + tails[0]]
    return found


def contrasts(run: Run, axis: str, pairs: Sequence[Pair], generator: random.Random) -> list[Example]:
    """For an axis of two styles: rewrites that turn several clauses, and as "neither", the same stopped half way.

    Other rewrites are left out. Many are only mildly in their style, and would make the classifier lenient.
    """
    examples: dict[str, list[float]] = {}
    corpora = [[each.text for each in run.of_style(style)] for style in run.axes[axis]]
    for index, style in enumerate(run.axes[axis]):
        lean = leaning(corpora[index], corpora[1 - index])
        for source, _, text in (pair for pair in pairs if pair.to == (style,)):
            if mixed := halves(source, text, lean):
                examples[text] = [0.95 * (1 - index), 0.95 * index, 0.05]
                examples[generator.choice(mixed)] = [0.1, 0.05, 0.85]
    return list(examples.items())
