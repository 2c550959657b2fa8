"""Reading CoNLL-U, which has one line of ten tab-separated columns for each word."""

import re
from collections.abc import Iterable, Iterator

from hanvec.core.errors import InputError
from hanvec.corpus.syntax import MAX_SENTENCE_LENGTH, NO_ANNOTATION, Annotation, Syntax
from hanvec.corpus.tokenisation import LINE_END
from hanvec.text.normalisation import normalise_word

_COLUMN_COUNT = 10
_MAX_SENTENCE_CHARS = 1 << 24
# Comments and blank lines, followed by a sent_id comment or by the line of word 1.
_CONLLU_PREFIX = re.compile(
    r"(?:#.*\n|[ \t]*\n)*(?:# sent_id\b|1(?:-\d+)?(?:\t[^\t\n]*){5}\t(?:\d+|_)\t[^\t\n]+\t)"
)
# The ID of a multiword token (2-3) or of an empty node (1.1). Neither is in the dependency tree.
_NON_WORD_ID = re.compile(r"\d+[-.]\d+")

_WordLine = tuple[str, list[str]]
"""The location of a word's line, for error messages, and its columns."""


def is_conllu(prefix: str) -> bool:
    """Return whether `prefix`, the start of a text, looks like CoNLL-U."""
    return bool(_CONLLU_PREFIX.match(prefix))


def align_to_sentences(fragments: Iterable[str], source_name: str) -> Iterator[tuple[str, int]]:
    """Regroup the text of `fragments` into chunks of whole sentences.

    Yields each chunk with the number of its first line. Raises InputError, which names
    `source_name`, if a sentence is too long.
    """
    buffer = ""
    line_number = 1
    for fragment in fragments:
        buffer += fragment
        last_sentence_start = buffer.rfind("\n1\t") + 1
        if last_sentence_start:
            yield buffer[:last_sentence_start], line_number
            line_number += buffer.count("\n", 0, last_sentence_start)
            buffer = buffer[last_sentence_start:]
        elif len(buffer) > _MAX_SENTENCE_CHARS:
            break
    # An oversized buffer is yielded too, so that `read_conllu` can report a more specific error.
    yield buffer, line_number
    if len(buffer) > _MAX_SENTENCE_CHARS:
        raise InputError(
            f"{source_name}, line {line_number:,}: the sentence exceeds the limit of "
            f"{_MAX_SENTENCE_CHARS:,} characters"
        )


def _iter_sentences(
    text: str, source_name: str, first_line_number: int
) -> Iterator[list[_WordLine]]:
    """Yield the word lines of each sentence of `text`, checking their column counts and IDs."""
    sentence: list[_WordLine] = []
    for line_number, line in enumerate(text.split("\n"), first_line_number):
        if line.startswith("#") or not line.strip():
            continue
        location = f"{source_name}, line {line_number:,}"
        columns = line.rstrip().split("\t")
        if len(columns) != _COLUMN_COUNT:
            raise InputError(
                f"{location}: CoNLL-U requires {_COLUMN_COUNT} columns separated by tabs, but the "
                f"line has {len(columns)}; correct it, with _ in each empty column"
            )
        word_id = columns[0]
        if word_id == "1" and sentence:
            yield sentence
            sentence = []
        if word_id == str(len(sentence) + 1):
            sentence.append((location, columns))
        elif not _NON_WORD_ID.fullmatch(word_id):
            raise InputError(
                f"{location}: expected word {len(sentence) + 1} of a sentence, but the ID is "
                f"{word_id!r:.20}; number the words of each sentence from 1"
            )
        if len(sentence) > MAX_SENTENCE_LENGTH:
            raise InputError(
                f"{location}: the sentence exceeds the limit of {MAX_SENTENCE_LENGTH:,} words; "
                "split it"
            )
    if sentence:
        yield sentence


def read_conllu(text: str, source_name: str, first_line_number: int) -> tuple[list[str], Syntax]:
    """Return the normalised tokens of `text`, with LINE_END after each sentence, and their parse.

    Raises InputError for a malformed line, located by `source_name` and `first_line_number`.
    """
    words: list[str] = []
    annotations: list[Annotation] = []
    for sentence in _iter_sentences(text, source_name, first_line_number):
        position_by_id = {str(position): position for position in range(1, len(sentence) + 1)}
        for position, (location, columns) in enumerate(sentence, 1):
            _, word, _, upos, xpos, _, head_id, relation, _, _ = columns
            head_offset = position_by_id.get(head_id, position) - position
            if head_offset == 0 and head_id not in ("0", "_"):
                raise InputError(
                    f"{location}: HEAD is {head_id!r:.20}; set it to 0, or to the ID of another "
                    f"of the sentence's {len(sentence)} words"
                )
            words.append(word)
            annotations.append((f"{xpos} {upos}", relation, head_offset))
        words.append(LINE_END)
        annotations.append(NO_ANNOTATION)
    # A word that normalises to nothing becomes _, because dropping it would shift head offsets.
    token_by_word = {word: normalise_word(word) or "_" for word in set(words)}
    token_by_word[LINE_END] = LINE_END
    return [token_by_word[word] for word in words], Syntax.from_annotations(annotations, "CoNLL-U")
