import literal_paper
import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional as F

from bmvos_ros.network import matching, narrow_head, winograd
from bmvos_ros.network.aggregation import aggregate, margins

seeds = st.integers(0, 2**16)


def scores_and_weights(reference, query, foreground):
    keys = [matching.to_keys(torch.tensor(x).T[None, :, None]) for x in (query, reference)]
    weights = matching.class_weights(torch.tensor(foreground)[None, None, None])
    return matching.similarity(*keys), weights


@given(seeds, st.sampled_from([1, 2, 4, 50, None]), st.booleans())
def test_shared_top_k_equals_the_papers_equations(seed, k, ties):
    rng = np.random.default_rng(seed)
    reference, query = rng.normal(size=(2, 20, 8))
    if ties:  # Axis vectors tie exactly, in any order of summation.
        reference, query = np.eye(8)[rng.integers(8, size=(2, 20))]
    foreground = np.clip(rng.uniform(-1, 2, 20), 0, 1)
    scores, weights = scores_and_weights(reference, query, foreground)
    ours = matching.surjective_match(matching.keep_top_k(scores, k), weights)
    np.testing.assert_allclose(ours[0], literal_paper.match(reference, query, foreground, k))


@given(seeds, st.sampled_from([1, 4, None]))
def test_sparse_links_equal_the_papers_equations_above_the_floor(seed, k):
    rng = np.random.default_rng(seed)
    reference, query = rng.normal(size=(2, 20, 8))
    foreground = rng.uniform(size=20)
    scores, weights = scores_and_weights(reference, query, foreground)
    linked = matching.transfer(*matching.top_k_links(scores, k), weights, "amax")
    floor = (scores.amin(1, keepdim=True) * weights).amax(2, keepdim=True)
    expected = literal_paper.match(reference, query, foreground, k)
    np.testing.assert_allclose(torch.maximum(linked, floor)[0], expected)


@given(seeds, st.integers(1, 9), st.integers(1, 5), st.sampled_from([1, 4]))
def test_banded_links_are_the_best_within_reach(seed, rows, reach, k):
    query, reference = np.random.default_rng(seed).normal(size=(2, 2, rows, 5, 8))
    best, chosen = matching.banded_links(torch.tensor(query), torch.tensor(reference), k, reach)
    for clip, row, column in np.ndindex(2, rows, 5):
        first = max(0, min(row - reach, rows - 2 * reach - 1))
        scores = query[clip].reshape(-1, 8) @ reference[clip, row, column]
        band = range(5 * first, 5 * min(rows, first + 2 * reach + 1))
        expected = sorted(band, key=scores.__getitem__, reverse=True)[:k]
        assert chosen[clip, :, 5 * row + column].tolist() == expected
        np.testing.assert_allclose(best[clip, :, 5 * row + column], scores[expected])


@given(seeds, st.integers(1, 5))
def test_aggregation_equals_normalised_odds(seed, objects):
    logits = torch.tensor(np.random.default_rng(seed).normal(0, 12, (objects, 50)))
    expected = literal_paper.aggregate(logits.sigmoid().numpy())[1:]
    np.testing.assert_allclose(aggregate(logits, torch), expected, atol=1e-5)
    np.testing.assert_allclose(aggregate(logits.numpy(), np), expected, atol=1e-5)


@given(seeds, st.integers(1, 5))
def test_only_the_best_positive_logit_has_a_positive_margin(seed, objects):
    logits = np.random.default_rng(seed).integers(-3, 4, (objects, 200)).astype(np.float32)
    winner = np.vstack([np.zeros(200), logits]).argmax(0)
    expected = winner == np.arange(1, objects + 1)[:, None]
    np.testing.assert_array_equal(margins(torch.tensor(logits), torch) > 0, expected)
    np.testing.assert_array_equal(margins(logits, np) > 0, expected)


def test_aggregation_survives_half_precision():
    logits = np.array([[30, -30, 14], [29, -30, -14]], np.float16)
    np.testing.assert_allclose(aggregate(logits, np), [[0.5, 0, 1], [0.5, 0, 0]], atol=1e-3)


@given(seeds, st.integers(1, 7), st.integers(1, 7))
def test_quicker_forms_equal_the_plain_ones(seed, rows, pairs):
    torch.manual_seed(seed)
    x, weight, bias = torch.randn(2, 3, rows, 2 * pairs), torch.randn(5, 3, 3, 3), torch.randn(5)
    torch.testing.assert_close(winograd.convolve(x, weight, bias), F.conv2d(x, weight, bias, 1, 1))
    plain = F.interpolate(x[:, :1], scale_factor=4.0, mode="bilinear")
    torch.testing.assert_close(narrow_head.quadrupled(x[:, :1]), plain)
