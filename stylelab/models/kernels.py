"""The two loops of a CPU's int8 path that torch cannot run fast. Numba compiles them on first use, and keeps them."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from stylelab.models.attention import ROOT, Indices

Floats = NDArray[np.float32]


@njit(fastmath=True, inline="always")
def _mix(old: Floats, new: Floats) -> None:
    """Twice a rotation that mixes features in fours. It interleaves them, so the next call mixes other fours."""
    count = len(old) // 4
    a, b, c, d = old[:count], old[count : 2 * count], old[2 * count : 3 * count], old[3 * count :]
    for i in range(count):
        s, t, u, v = a[i] + b[i], a[i] - b[i], c[i] + d[i], c[i] - d[i]
        new[4 * i], new[4 * i + 1], new[4 * i + 2], new[4 * i + 3] = s + u, t + v, s - u, t - v
    for i in range(4 * count, len(old)):
        new[i] = 2 * old[i]


@njit(fastmath=True, cache=True, nogil=True)
def rounded(x: Floats, top: int, rows: int) -> tuple[NDArray[np.uint8], Floats]:
    """Rows rotated, scaled to lie within `top` of zero, and raised by `top` + 1; and their scales, as a column.

    Rows of zeros follow, up to `rows` in all.

    Plain int8 garbles these models, because a few features are far larger than the rest and take the whole range.
    Rotating each row by a Hadamard matrix, and the weights likewise, spreads those out and leaves their product as it
    was (QuaRot, Ashkboos et al. 2024). Each row has its own scale, so its result does not depend on its batch.
    """
    result, scales = np.empty((rows, x.shape[1]), np.uint8), np.empty((len(x), 1), np.float32)
    result[len(x) :] = 0
    mixed, spare = np.empty(x.shape[1], np.float32), np.empty(x.shape[1], np.float32)
    bits = mixed.view(np.int32)  # without its sign a float sorts as its bits do, and their maximum is vectorised
    for row in range(len(x)):
        _mix(x[row], mixed)
        _mix(mixed, spare)
        _mix(spare, mixed)
        most = np.int32(0)
        for i in range(len(bits)):
            most = max(most, np.int32(bits[i] & 0x7FFFFFFF))
        step = max(float(np.int32(most).view(np.float32)), 1e-20) / top
        scales[row, 0], factor, middle, target = step / 8, np.float32(1 / step), np.float32(top + 1.5), result[row]
        for i in range(len(mixed)):
            target[i] = np.int32(mixed[i] * factor + middle)
    return result, scales


@njit(inline="always")
def _widened(bfloat: np.uint16) -> np.float32:
    return np.uint32(np.uint32(bfloat) << 16).view(np.float32)


@njit(fastmath=True, cache=True, nogil=True)
def attended(queries: Floats, held: NDArray[np.uint16], parents: Indices, tips: Indices, heads: int) -> Floats:
    """`Sight.attend` without padding: it reads only the keys that a token sees, and at half their size."""
    count, size = len(queries), queries.shape[1] // heads
    result, scale = np.zeros((count, heads, size), np.float32), np.float32(size**-0.5)
    asking, pairs = queries.reshape(count, heads, size), held.reshape(len(held), 2, heads, size)
    chain, scores = np.empty(len(parents), np.int64), np.empty((heads, len(parents)), np.float32)
    for token in range(count):
        length, key = 0, tips[token]
        while key != ROOT:
            for head in range(heads):
                score = np.float32(0)
                for i in range(size):
                    score += asking[token, head, i] * _widened(pairs[key, 0, head, i])
                scores[head, length] = score * scale
            chain[length], length, key = key, length + 1, parents[key]
        for head in range(heads):
            most, total = scores[head, :length].max(), np.float32(0)
            for link in range(length):
                scores[head, link] = np.exp(scores[head, link] - most)
                total += scores[head, link]
            for link in range(length):
                scores[head, link] /= total
        for link in range(length):
            for head in range(heads):
                share, key = scores[head, link], chain[link]
                for i in range(size):
                    result[token, head, i] += share * _widened(pairs[key, 1, head, i])
    return result.reshape(count, heads * size)
