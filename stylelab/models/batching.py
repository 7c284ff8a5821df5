"""Running a model over many inputs: in batches of like length, halved when a GPU runs out of memory."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import torch

from stylelab.turns import TURN

Item = TypeVar("Item")
Result = TypeVar("Result")
SMALL = 1500  # the most that a call may bring to a shared batch, which gives way to nobody


def in_batches(
    run: Callable[[list[Item]], list[Result]], items: Sequence[Item], size: Callable[[Item], int], budget: int = 2000
) -> list[Result]:
    """One result for each item, in order. A batch's count times its largest `size` stays within the budget."""
    batches: list[list[int]] = [[]]
    for index in sorted(range(len(items)), key=lambda i: size(items[i])):
        if batches[-1] and (len(batches[-1]) + 1) * size(items[index]) > budget:
            batches.append([])
        batches[-1].append(index)
    results: dict[int, Result] = {}
    while batches and (batch := batches.pop()):
        try:
            with TURN:
                results.update(zip(batch, run([items[i] for i in batch]), strict=True))
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise
            batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
    return [results[index] for index in range(len(items))]


@dataclass(eq=False)
class _Call:
    kind: Hashable
    items: Sequence[Any]
    results: list[Any] | None = None


_waiting: list[_Call] = []


def together(
    kind: Hashable,
    run: Callable[[list[Item]], list[Result]],
    items: Sequence[Item],
    size: Callable[[Item], int],
    budget: int = 2000,
) -> list[Result]:
    """Like `in_batches`, but a small call also does the work of those of its `kind` that wait in other threads.

    Calls of one kind must have the same `run`. A pass costs little more for ten visitors' sentences than for one's.
    """
    if not items or sum(map(size, items)) > min(budget // 4, SMALL):
        return in_batches(run, items, size, budget)
    _waiting.append(own := _Call(kind, items))
    try:
        with TURN:
            if own.results is None:
                calls = [call for call in _waiting.copy() if call.kind == kind and call.results is None]
                results = iter(in_batches(run, [item for call in calls for item in call.items], size, budget))
                for call in calls:
                    call.results = [next(results) for _ in call.items]
    finally:
        _waiting.remove(own)
    return own.results or []
