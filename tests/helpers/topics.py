"""Checks on models that were trained on the sentences of `generate_topic_sentences`."""

from helpers.corpora import get_topic


def assert_neighbours_share_topic(model):
    """Assert that the 3 nearest neighbours of every word of `model` are from that word's topic."""
    for word in model.words:
        neighbours = model.most_similar(word, topn=3)
        assert {get_topic(neighbour.word) for neighbour in neighbours} == {get_topic(word)}, word
