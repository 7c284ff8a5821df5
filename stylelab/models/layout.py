"""A decoder's input as a tree of tokens for each request: a token sees only its ancestors, and is computed once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from stylelab.models.attention import ROOT, Sight


class Token(NamedTuple):
    id: int
    position: int
    row: int  # its request's number


class Layout:
    def __init__(self) -> None:
        self.pending: list[Token] = []  # not yet run
        self.used = 0  # the tokens of earlier passes
        self._parents: list[int] = []
        self._places: dict[tuple[int, int, int], int] = {}  # (row, parent's place, token) -> place

    def add(self, row: int, tokens: Sequence[int]) -> list[int]:
        """Add a path from a request's root, and return the place of each of its tokens."""
        path, parent = [], ROOT
        for position, token in enumerate(tokens):
            place = self._places.setdefault((row, parent, token), len(self._parents))
            if place == len(self._parents):
                self._parents.append(parent)
                self.pending.append(Token(token, position, row))
            path.append(parent := place)
        return path

    def flush(self, device: torch.device) -> tuple[list[Token], Sight]:
        """The pending tokens, which now count as run, and what each may see."""
        pending, tips = self.pending, np.arange(self.used, len(self._parents))
        self.pending, self.used = [], len(self._parents)
        return pending, Sight(np.array(self._parents), tips, device)
