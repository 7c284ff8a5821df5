"""Both ways of attending, against the definition."""

import random

import numpy as np
import pytest
import torch

from stylelab.models.attention import ROOT, Sight, Texts

CPU, HEADS, WIDTH = torch.device("cpu"), 3, 24


def defined(queries, held, sight):
    results = []
    for query, key in zip(queries, sight.tips, strict=True):
        seen = []
        while key != ROOT:
            seen.append(key)
            key = sight.parents[key]
        keys, values = held[seen].float().view(len(seen), 2, HEADS, -1).unbind(1)
        shares = ((keys * query.view(HEADS, -1)).sum(2) / (WIDTH / HEADS) ** 0.5).softmax(0)
        results.append((shares[..., None] * values).sum(0).flatten())
    return torch.stack(results)


@pytest.mark.parametrize("stored", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("seed", range(5))
def test_a_token_sees_its_own_chain_in_any_forest(seed, stored):
    generator = random.Random(seed)
    torch.manual_seed(seed)
    parents = np.array([generator.randrange(max(ROOT, key - 6), key) if key % 9 else ROOT for key in range(40)])
    sight = Sight(parents, np.array(generator.choices(range(40), k=1 + 6 * seed)), CPU)
    queries, held = 3 * torch.randn(len(sight.tips), WIDTH), torch.randn(55, 2 * WIDTH).to(stored)
    held[40:] = torch.nan  # a cache's room to grow holds anything
    torch.testing.assert_close(sight.attend(queries, held, HEADS), defined(queries, held, sight))


def test_texts_do_not_see_each_other():
    texts = Texts([[7, 8, 9], [5], [6, 4]], CPU)
    assert (texts.positions.tolist(), texts.parents.tolist()) == ([0, 1, 2, 0, 0, 1], [-1, 0, 1, -1, -1, 4])
    assert (texts.whole().tips.tolist(), texts.causal().tips.tolist()) == ([2, 2, 2, 3, 5, 5], [0, 1, 2, 3, 4, 5])
