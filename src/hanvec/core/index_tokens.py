"""The kinds of search index that retrieval is evaluated on."""

from typing import Literal

IndexTokens = Literal["words", "subwords", "characters"]
"""What an index holds: dictionary words, as with ik_smart or smartcn; those and the words inside
them, as with ik_max_word; or single Han characters, as with the standard tokenizer."""
