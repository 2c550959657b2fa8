"""The CPU sampler's random choices have word2vec's distributions."""

import numpy as np
import pytest

import hanvec
from hanvec.training.models.settings import Settings
from hanvec.training.models.vocabulary import WordVocabulary
from hanvec.training.sampling.base import SamplingDistribution
from hanvec.training.sampling.cpu import CpuSampler
from hanvec.training.schedule import Schedule

WORDS = [chr(0x4E00 + offset) for offset in range(300)]


def prepare_corpus(lines):
    return hanvec.prepare(lines, script="keep")


def sample_epoch(corpus, **overrides):
    """Return the vocabulary and the batches of one epoch, by default without subsampling."""
    overrides = {"min_count": 1, "sample": 0, "epochs": 1} | overrides
    settings = Settings.from_preset("paper", **overrides)
    words = WordVocabulary.from_corpus(corpus, settings)
    schedule = Schedule(corpus.ids, settings)
    sampler = CpuSampler(SamplingDistribution.from_vocabulary(words, settings, max_block_size=48))
    results = [
        sampler.sample_batch(step_input.token_ids, step_input.seed)
        for step_input in map(schedule.load_step_input, schedule.list_steps(0))
    ]
    assert sum(token_count for _, token_count in results) == words.counts.sum()
    return words, [batch for batch, _ in results]


@pytest.fixture(scope="module")
def zipf_corpus():
    weights = 1 / np.arange(1, 31)
    lines = np.random.default_rng(0).choice(WORDS[:30], (2000, 100), p=weights / weights.sum())
    return prepare_corpus(lines.tolist())


@pytest.mark.parametrize("line_length", [2, 7, 1023, 1024, 5000, 100_000])
def test_every_token_is_a_target_exactly_once(line_length):
    tokens = WORDS * 100
    lines = [tokens[start : start + line_length] for start in range(0, len(tokens), line_length)]
    _, batches = sample_epoch(prepare_corpus(lines))
    for batch in batches:
        assert sorted(batch.target_positions) == list(range(len(batch.word_ids)))
    assert sum(len(batch.word_ids) for batch in batches) == len(tokens)


def test_windows_do_not_cross_line_boundaries():
    _, batches = sample_epoch(prepare_corpus([[word] * 4 for word in WORDS] * 5))
    for batch in batches:
        for target, start, stop in zip(
            batch.target_positions, batch.context_starts, batch.context_stops, strict=True
        ):
            assert set(batch.word_ids[start:stop]) == {batch.word_ids[target]}
            assert start <= target < stop
            assert stop - start > 1


def test_window_radii_are_uniformly_distributed(zipf_corpus):
    _, batches = sample_epoch(zipf_corpus, window=4)
    radii = np.concatenate(
        [
            np.maximum(
                batch.target_positions - batch.context_starts,
                batch.context_stops - 1 - batch.target_positions,
            )
            for batch in batches
        ]
    )
    np.testing.assert_allclose(np.bincount(radii) / len(radii), [0, *[0.25] * 4], atol=0.01)


def test_skipgram_pairs_each_target_with_each_context_word():
    words, (batch,) = sample_epoch(prepare_corpus([WORDS[:3]]), model="skipgram", window=1)
    target_ids = batch.word_ids[batch.target_positions]
    context_ids = batch.word_ids[batch.context_starts]
    assert sorted(zip(target_ids, context_ids, strict=True)) == [(0, 1), (1, 0), (1, 2), (2, 1)]
    assert (batch.context_stops == batch.context_starts + 1).all()
    assert words.spellings == WORDS[:3]


def test_negatives_are_proportional_to_count_to_the_power_three_quarters(zipf_corpus):
    words, batches = sample_epoch(zipf_corpus)
    negative_counts = np.bincount(np.concatenate([batch.negative_ids.ravel() for batch in batches]))
    expected_weights = words.counts**0.75
    np.testing.assert_allclose(
        negative_counts / negative_counts.sum(),
        expected_weights / expected_weights.sum(),
        rtol=0.05,
    )


def test_frequent_words_are_subsampled(zipf_corpus):
    threshold = 0.005
    words, batches = sample_epoch(zipf_corpus, sample=threshold)
    kept_counts = np.bincount(np.concatenate([batch.word_ids for batch in batches]))
    frequencies = words.counts / words.counts.sum()
    expected = np.minimum((np.sqrt(frequencies / threshold) + 1) * threshold / frequencies, 1)
    np.testing.assert_allclose(kept_counts / words.counts, expected, rtol=0.06)
