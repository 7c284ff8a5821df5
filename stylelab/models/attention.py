"""Attention over flat tokens, each of which sees one chain of keys.

Every key has a parent, the key before it in its text, and every token has a tip: it sees that key and all its
ancestors. So one description serves an encoder (the tip is its sentence's last key), a decoder (its own key), a tree of
rewrites that share their beginnings, and attention to a source.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

Indices = NDArray[np.int64]
ROOT = -1  # the parent of a text's first key


class _Padded(NamedTuple):
    """A row for each text."""

    queries: Tensor  # [rows, most tokens]: flat numbers
    keys: Tensor  # [rows, most keys]: flat numbers
    visible: Tensor  # [rows, 1, most tokens, most keys]
    places: Tensor  # where each flat token lies among the rows' tokens


def _columns(rows: Indices) -> Indices:
    """Each item's number among those of its row."""
    order, columns = rows.argsort(kind="stable"), np.empty_like(rows)
    columns[order] = np.arange(len(rows)) - np.searchsorted(rows[order], rows[order])
    return columns


class Sight:
    def __init__(self, parents: Indices, tips: Indices, device: torch.device) -> None:
        self.parents, self.tips, self.device = parents, tips, device

    def attend(self, queries: Tensor, held: Tensor, heads: int) -> Tensor:
        """`held` [keys, 2 * width] has each key and its value. A CPU's int8 models hold them in bfloat16."""
        if held.dtype == torch.bfloat16:
            from stylelab.models.kernels import attended

            arrays = queries.contiguous().numpy(), held.view(torch.uint16).numpy()
            return torch.from_numpy(attended(*arrays, self.parents, self.tips, heads))
        result = scaled_dot_product_attention(*self._rows(queries, held, heads), self._padded.visible)
        return result.transpose(1, 2).reshape(-1, queries.shape[1]).index_select(0, self._padded.places)

    def paid(self, queries: Tensor, held: Tensor, heads: int) -> Tensor:
        """The attention that each text's first token pays [texts, heads, most keys]."""
        rows, keys, _ = self._rows(queries, held, heads)
        scores = rows[:, :, :1] @ keys.float().mT * keys.shape[3] ** -0.5
        return scores.masked_fill(~self._padded.visible[:, :, :1], -torch.inf).softmax(-1)[:, :, 0]

    def _rows(self, queries: Tensor, held: Tensor, heads: int) -> tuple[Tensor, Tensor, Tensor]:
        """Queries, keys and values, each [rows, heads, tokens, width / heads]."""

        def split(x: Tensor, numbers: Tensor, parts: int) -> Tensor:
            return x.index_select(0, numbers.flatten()).view(*numbers.shape, parts, heads, -1).permute(2, 0, 3, 1, 4)

        keys, values = split(held, self._padded.keys, 2)
        return split(queries, self._padded.queries, 1).squeeze(0), keys, values

    @cached_property
    def _padded(self) -> _Padded:
        chains = [self.tips]
        while ((above := self.parents[chains[-1]]) != ROOT).any():
            chains.append(np.where(above == ROOT, chains[-1], above))
        seen, rows = np.stack(chains), np.unique(chains[-1], return_inverse=True)[1]
        key_rows, key_columns = np.full_like(self.parents, -1), np.zeros_like(self.parents)
        key_rows[seen] = rows
        used = np.flatnonzero(key_rows >= 0)
        columns, key_columns[used] = _columns(rows), _columns(key_rows[used])
        count, longest, widest = rows.max() + 1, columns.max() + 1, key_columns.max() + 1
        queries, keys = np.zeros((count, longest), np.int64), np.zeros((count, widest), np.int64)
        queries[rows, columns], keys[key_rows[used], key_columns[used]] = np.arange(len(rows)), used
        visible = np.zeros((count, 1, longest, widest), bool)
        visible[..., 0] = visible[rows, 0, columns, key_columns[seen]] = True  # padding must attend to something
        parts = queries, keys, visible, rows * longest + columns
        return _Padded(*(torch.from_numpy(part).to(self.device) for part in parts))


class Texts:
    """Texts' tokens, laid end to end."""

    def __init__(self, rows: Sequence[Sequence[int]], device: torch.device) -> None:
        self.lengths, self.device = np.array([len(row) for row in rows]), device
        self.ends = self.lengths.cumsum() - 1
        numbers = np.arange(self.ends[-1] + 1)
        positions = numbers - (self.ends - self.lengths + 1).repeat(self.lengths)
        self.parents = np.where(positions, numbers - 1, ROOT)
        self.tokens = torch.tensor([token for row in rows for token in row], device=device)
        self.positions = torch.from_numpy(positions).to(device)

    def seen_by(self, texts: Sequence[int] | Indices) -> Sight:
        """The sight of tokens that each see the whole of one of these texts, given by its number."""
        return Sight(self.parents, self.ends[texts], self.device)

    def whole(self) -> Sight:
        return self.seen_by(np.arange(len(self.lengths)).repeat(self.lengths))

    def causal(self) -> Sight:
        return Sight(self.parents, np.arange(len(self.parents)), self.device)
