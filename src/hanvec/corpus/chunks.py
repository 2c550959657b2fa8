"""Tokenising one chunk of text, in the form in which a worker returns it."""

from typing import NamedTuple

from hanvec.corpus.conllu import read_conllu
from hanvec.corpus.inputs import TextChunk
from hanvec.corpus.line_forms import split_by_form
from hanvec.corpus.spelling_ids import TEXT_ENCODING
from hanvec.corpus.syntax import Syntax
from hanvec.corpus.tokenisation import split_tags, tokenise_text
from hanvec.text.dictionary import UserDictionary
from hanvec.text.normalisation import Normalisation
from hanvec.text.segmenter import TOKEN_DELIMITER, split_delimited_text


class TokenisedChunk(NamedTuple):
    """A tokenised chunk of a corpus."""

    text: bytes
    """The tokens between TOKEN_DELIMITERs, in TEXT_ENCODING."""
    forms: tuple[str, ...]
    """The `TextForm` values of the text."""
    syntax: Syntax | None
    """None unless the text is tagged or parsed."""
    is_raw: bool
    """Whether the segmenter has just tokenised the text, so that terms can be merged in it."""


def _build_chunk(delimited_text: str, form: str, syntax: Syntax | None) -> TokenisedChunk:
    stored_form = "segmented" if form == "slashed" else form
    # Merging terms would misalign the annotations.
    is_raw = form == "raw" and syntax is None
    return TokenisedChunk(delimited_text.encode(TEXT_ENCODING), (stored_form,), syntax, is_raw)


def tokenise_chunk(
    chunk: TextChunk, dictionary: UserDictionary, normalisation: Normalisation
) -> list[TokenisedChunk]:
    """Tokenise each run of lines in `chunk` that have one form.

    Each term of `dictionary` is one token in raw text. Raises InputError if CoNLL-U text is
    malformed or the text has too many distinct tags.
    """
    if chunk.form == "conllu":
        words, parse = read_conllu(chunk.text, chunk.source_name, chunk.first_line_number)
        return [_build_chunk(TOKEN_DELIMITER.join(words), chunk.form, parse)]
    runs = (
        split_by_form(chunk.text, chunk.form)
        if chunk.is_form_detected
        else [(chunk.text, chunk.form)]
    )
    tokenised_chunks = []
    for text, form in runs:
        delimited_text = tokenise_text(text, form, dictionary, normalisation)
        syntax = None
        # Untagged lines in tagged text get empty tags, so that the corpus keeps the others.
        if "tagged" in (form, chunk.form):
            words, syntax = split_tags(split_delimited_text(delimited_text))
            delimited_text = TOKEN_DELIMITER.join(words)
        tokenised_chunks.append(_build_chunk(delimited_text, form, syntax))
    return tokenised_chunks
