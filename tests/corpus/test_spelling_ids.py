"""The cached assignment of spelling ids, against a plain dictionary."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanvec.corpus import spelling_ids
from hanvec.corpus.spelling_ids import TEXT_ENCODING, SpellingEncoder
from hanvec.corpus.tokenisation import tokenise_text
from hanvec.text.dictionary import UserDictionary
from hanvec.text.normalisation import Normalisation, normalise_text
from hanvec.text.segmenter import TOKEN_DELIMITER, split_delimited_text

# The tokens include empty ones, surrogate pairs, and long ones that share their first four units.
TOKEN_LISTS = st.lists(st.text("中a\n𠀀", max_size=6), max_size=40)


@pytest.mark.parametrize("cache_bits", [1, 4, 12])
@given(chunks=st.lists(TOKEN_LISTS, max_size=4))
def test_ids_follow_first_occurrence_despite_collisions(cache_bits, chunks):
    expected_ids = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spelling_ids, "_CACHE_BITS", cache_bits)
        encoder = SpellingEncoder()
        for tokens in chunks * 2:
            ids = encoder.encode_delimited_text(TOKEN_DELIMITER.join(tokens).encode(TEXT_ENCODING))
            assert ids.tolist() == [
                expected_ids.setdefault(token, len(expected_ids)) for token in tokens if token
            ]
    assert encoder.id_by_spelling == expected_ids


def test_segmented_text_is_split_at_every_whitespace_character():
    spaces = [space for space in map(chr, range(0x10000)) if space.isspace() and space != "\n"]
    text = "词".join(spaces)
    delimited_text = tokenise_text(text, "segmented", UserDictionary(), Normalisation())
    assert split_delimited_text(delimited_text) == normalise_text(text).split()
