"""The tree decoder against plain transformers on the same weights."""

import math
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from benchmarks.plain import plain_model
from stylelab.models import batching, decoding
from stylelab.models.batching import in_batches, together
from stylelab.models.layout import Layout
from stylelab.models.policy import Request
from stylelab.turns import TURN

REQUESTS = [
    Request("The soup was awful today.", ("sunny",)),
    Request("Well, the film was great again.", ("gloomy", "loud")),
    Request("Zebra quiz!", ("calm",)),
]


@pytest.fixture(params=["joint", "rlst"])
def model(request):
    return request.param


def plain_log_probs(network, policy, request, path):
    """One sequence, no cache, no tree: [tokens, vocabulary], over the tokens that the policy may write."""
    lead = policy.lead(request)
    tokens = torch.tensor([[*lead, *path[:-1]]])
    with torch.no_grad():
        if network.config.is_encoder_decoder:
            logits = network(torch.tensor([policy.prompt(request)]), decoder_input_ids=tokens).logits
        else:
            logits = network(tokens).logits
    allowed = torch.full((logits.shape[-1],), -torch.inf)
    allowed[policy.shortlist + policy.extras(request.source)] = 0
    return (logits[0, len(lead) - 1 :] + allowed).log_softmax(-1)


def widened(policy, requests):
    """Two rounds of branches from the first request's rewrite."""
    search = decoding.Search(policy, requests, 4, [0.4] * len(requests))
    found = search.first[0] + search.widen({0: [search.first[0][0].path]}, 3)[0]
    found += search.widen({0: [each.path for each in found[:2]]}, 4)[0]
    assert len({each.path for each in found}) == len(found) > 2
    return [found, *search.first[1:]]


@pytest.mark.parametrize(
    "decode",
    [
        decoding.greedy,
        lambda policy, requests: decoding.beam(policy, requests, 4),
        lambda policy, requests: decoding.sample(policy, requests, 4, 1.0, 0),
        widened,
    ],
    ids=["greedy", "beam", "top-p", "branch"],
)
def test_every_candidate_has_the_probability_that_plain_transformers_gives_it(tiny_lab, model, decode):
    policy, network = tiny_lab.policy(model), plain_model(tiny_lab.bundle, model, tiny_lab.policy(model).layers)
    found = decode(policy, REQUESTS)
    assert found[0]
    for request, candidates in zip(REQUESTS, found, strict=True):
        for each in candidates:
            table = plain_log_probs(network, policy, request, each.path)
            assert each.log_prob == pytest.approx(table[range(len(each.path)), each.path].sum().item(), abs=2e-3)


def test_greedy_takes_the_likeliest_token_with_a_draft_without_one_and_in_any_batch(tiny_lab, model, monkeypatch):
    policy, network = tiny_lab.policy(model), plain_model(tiny_lab.bundle, model, tiny_lab.policy(model).layers)
    drafted = [decoding.greedy(policy, [request])[0][0].path for request in REQUESTS[:2]]
    for request, path in zip(REQUESTS, drafted, strict=False):
        assert tuple(plain_log_probs(network, policy, request, path).argmax(-1).tolist()) == path
    monkeypatch.setitem(decoding.CHEAP_TOKENS, "cpu", 0)
    assert [found[0].path for found in decoding.greedy(policy, REQUESTS)[:2]] == drafted


def test_training_and_decoding_agree_on_a_rewrites_probability(tiny_lab, model):
    policy = tiny_lab.policy(model)
    found = [
        each for each in decoding.beam(policy, REQUESTS[:1], 4)[0] if list(each.path[:-1]) == policy.encode(each.text)
    ]
    with torch.no_grad():
        (log_probs,) = policy.log_probs(REQUESTS[:1], [[each.text for each in found]])
    assert len(found) > 1
    assert [each.sum().item() for each in log_probs] == pytest.approx([each.log_prob for each in found], abs=2e-3)


def test_samples_depend_on_the_seed_and_not_on_the_batch(tiny_lab, model):
    def texts(requests, seed):
        return [each.text for each in decoding.sample(tiny_lab.policy(model), requests, 8, 0.99, seed)[0]]

    assert texts(REQUESTS, 1) == texts(REQUESTS[:1], 1) != texts(REQUESTS[:1], 2)


def test_a_tiny_top_p_is_greedy(tiny_lab, model):
    policy = tiny_lab.policy(model)
    samples = decoding.sample(policy, REQUESTS[:1], 3, 1e-6, 0)[0]
    assert {each.text for each in samples} == {decoding.greedy(policy, REQUESTS[:1])[0][0].text}


def test_beams_are_distinct_and_best_first(tiny_lab, model):
    beams = decoding.beam(tiny_lab.policy(model), REQUESTS[:1], 5)[0]
    assert len({each.path for each in beams}) == 5
    assert [each.log_prob for each in beams] == sorted((each.log_prob for each in beams), reverse=True)
    assert sum(math.exp(each.log_prob) for each in beams) <= 1


@pytest.mark.parametrize(
    ("path", "guess"), [((), (1, 2, 3, 4)), ((1, 2), (3, 4)), ((1, 9), (3, 4)), ((9,), (2, 3, 4)), ((1, 9, 2), (3, 4))]
)
def test_the_draft_picks_the_source_up_again_after_an_edit(path, guess):
    assert decoding.draft((1, 2, 3, 4, 0), path) == guess


def test_branches_share_their_beginning_and_do_not_see_each_other():
    layout = Layout()
    assert (layout.add(0, [5, 6, 7]), layout.add(1, [5]), layout.add(0, [5, 8])) == ([0, 1, 2], [3], [0, 4])
    pending, sight = layout.flush(torch.device("cpu"))
    assert pending == [(5, 0, 0), (6, 1, 0), (7, 2, 0), (5, 0, 1), (8, 1, 0)]
    assert (sight.parents.tolist(), sight.tips.tolist()) == ([-1, 0, 1, -1, 0], [0, 1, 2, 3, 4])


def test_running_out_of_memory_halves_the_batch_and_keeps_the_order():
    def run(batch):
        if len(batch) > 2:
            raise torch.OutOfMemoryError
        return [text.upper() for text in batch]

    assert in_batches(run, ["ccc", "a", "bb", "dddd", "e"], len) == ["CCC", "A", "BB", "DDDD", "E"]


def test_waiting_calls_of_one_kind_share_a_batch_and_each_gets_its_own_results():
    batches = []

    def run(batch):
        batches.append(sorted(batch))
        return [text.upper() for text in batch]

    calls = [("first", ["a", "bb"]), ("second", ["c"]), ("first", ["d"])]
    with ThreadPoolExecutor(3) as pool:
        with TURN:
            futures = [pool.submit(together, kind, run, items, len) for kind, items in calls]
            while len(batching._waiting) < 3:
                time.sleep(0.01)
        assert [each.result() for each in futures] == [["A", "BB"], ["C"], ["D"]]
    assert sorted(batches) == [["a", "bb", "d"], ["c"]]


def test_caution_keeps_a_source_token_against_a_doubtful_edit_but_not_a_sure_one_and_only_once():
    choose = decoding._careful((5, 6), 0.4)
    assert choose([(9, -0.7), (6, -0.9)], (5,)) == 6
    assert choose([(9, -0.1), (6, -2.5)], (5,)) == 9
    assert choose([(9, -0.7), (6, -0.9)], (5, 6)) == 9


def test_a_long_batch_gives_way_between_passes_but_the_one_that_it_let_in_does_not():
    order = []

    def wait_for(count):
        while len(TURN._queue) < count:
            time.sleep(0.001)

    def visitor():
        with TURN:
            TURN.give_way()
            order.append("visitor")

    with ThreadPoolExecutor() as pool, TURN:
        pool.submit(visitor)
        wait_for(2)
        with TURN:
            TURN.give_way()
        order.append("nested")
        TURN.give_way()
        order.append("batch")
    assert order == ["nested", "visitor", "batch"]
    assert not TURN._queue
