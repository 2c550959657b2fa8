"""Splitting raw, segmented and tagged text into tokens."""

import re

from hanvec.corpus.line_forms import TAG_PATTERN, LineForm
from hanvec.corpus.syntax import NO_ANNOTATION, TAGGED_TEXT_SOURCE, Syntax
from hanvec.text.dictionary import UserDictionary
from hanvec.text.normalisation import Normalisation, normalise_text
from hanvec.text.segmenter import TOKEN_DELIMITER, delimit_tokens

LINE_END = "\n"

_WORD_AND_TAG = re.compile(f"\\[?(.+?){TAG_PATTERN}")
_LINE_BATCH = re.compile(r"(?s).{1,4000}[^\n]*\n?")
# The whitespace of normalised text, other than LINE_END.
_SPACES = " \t\r\v\f\x85\u1680\u2028\u2029"


def tokenise_text(
    text: str, form: LineForm, dictionary: UserDictionary, normalisation: Normalisation
) -> str:
    """Return the normalised tokens of `text` between TOKEN_DELIMITERs, with LINE_END for a newline.

    If `form` is "raw", the text is segmented with `dictionary`, and its spaces are tokens too.
    Other forms are split at whitespace, and slashed text at slashes too. Delimiters may repeat.
    """
    if form == "raw":
        # In batches of a few lines, each token is consumed and freed while it is in the CPU cache.
        batches = _LINE_BATCH.findall(normalisation.clean_text(text))
        return TOKEN_DELIMITER.join(
            [delimit_tokens(batch, dictionary, normalisation) for batch in batches]
        )
    text = normalise_text(text)
    for separator in f"{_SPACES}/|" if form == "slashed" else _SPACES:
        text = text.replace(separator, TOKEN_DELIMITER)
    return text.replace(LINE_END, f"{TOKEN_DELIMITER}{LINE_END}{TOKEN_DELIMITER}")


def split_tags(tokens: list[str]) -> tuple[list[str], Syntax]:
    """Return the words of tagged `tokens`, such as 发展/vn, and their tags.

    The brackets around a phrase are removed. A token without a tag gets NO_ANNOTATION.
    """
    match_by_token = {token: _WORD_AND_TAG.fullmatch(token) for token in set(tokens)}
    word_by_token = {token: match[1] if match else token for token, match in match_by_token.items()}
    annotation_by_token = {
        token: (f"{match[2]} _", "_", 0) for token, match in match_by_token.items() if match
    }
    annotations = (annotation_by_token.get(token, NO_ANNOTATION) for token in tokens)
    words = [word_by_token[token] for token in tokens]
    return words, Syntax.from_annotations(annotations, TAGGED_TEXT_SOURCE)
