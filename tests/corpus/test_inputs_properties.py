"""Properties of corpus reading that hold for any text."""

import json

from hypothesis import given
from hypothesis import strategies as st

import hanvec
from hanvec.corpus.corpus import LINE_END_ID
from hanvec.text.normalisation import normalise_text

from helpers.property_testing import CHINESE_LINE_LISTS, PROPERTY_SETTINGS, create_temporary_file
from helpers.sample_text import format_csv


@PROPERTY_SETTINGS
@given(CHINESE_LINE_LISTS)
def test_segmentation_preserves_every_character(lines):
    corpus = hanvec.prepare(lines, input="raw", script="keep")
    tokens = [corpus.tokens[token_id] for token_id in corpus.ids if token_id != LINE_END_ID]
    assert "".join(tokens) == "".join(normalise_text("\n".join(lines)).split())


@PROPERTY_SETTINGS
@given(CHINESE_LINE_LISTS, st.sampled_from(",;"))
def test_csv_and_json_give_the_same_corpus_as_plain_lines(lines, delimiter):
    expected_fingerprint = hanvec.prepare(lines, input="raw").fingerprint
    text_by_filename = {
        "a.csv": format_csv([("id", "text"), *enumerate(lines)], delimiter=delimiter),
        "a.json": json.dumps([{"text": line} for line in lines]),
    }
    for filename, text in text_by_filename.items():
        with create_temporary_file(text.encode(), filename) as path:
            assert (
                hanvec.prepare(path, input="raw", field="text").fingerprint == expected_fingerprint
            )
