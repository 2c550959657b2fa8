"""The options that control how a corpus is read."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

from hanvec.core.paths import PathLike
from hanvec.core.types import CaseMode, InputFormat, ScriptMode
from hanvec.core.validation import check_choice
from hanvec.corpus.dictionary import read_dictionary
from hanvec.text.dictionary import UserDictionary
from hanvec.text.normalisation import normalise_word
from hanvec.text.reader import check_encoding
from hanvec.text.rules import TokenRules
from hanvec.text.word_lists import read_words

USER_OPTION_NAMES = (
    "input",
    "field",
    "encoding",
    "script",
    "case",
    "dictionary",
    "stop_words",
    "discover_terms",
    "skip_bad_lines",
)
"""The fields of `ReadOptions` that entry points accept as keywords."""


_EMPTY_DICTIONARY = UserDictionary()
_DEFAULT_RULES = TokenRules()


def _read_stop_words(source: PathLike | Iterable[str]) -> tuple[str, ...]:
    """Return the distinct normalised words of `source`: a word list's path, or the words."""
    words = read_words(source) if isinstance(source, str | os.PathLike) else source
    return tuple(sorted(set(map(normalise_word, words)) - {""}))


@dataclass(frozen=True)
class ReadOptions:
    """The input options of one run. `input`, `field` and `encoding` are detected if unset."""

    input: InputFormat | None = None
    field: tuple[str, ...] = ()
    """The JSON keys, XML elements, or column names or 1-based indices that contain the text."""
    encoding: str | None = None
    script: ScriptMode | None = None
    case: CaseMode | None = None
    """This and `script` are None for the value in `base_rules`."""
    dictionary: UserDictionary = _EMPTY_DICTIONARY
    stop_words: tuple[str, ...] = ()
    discover_terms: bool | None = None
    """None for `discovers_by_default`, unless the normalisation is that of format version 1."""
    discovers_by_default: bool = True
    skip_bad_lines: bool = False
    base_rules: TokenRules = _DEFAULT_RULES
    """The rules of a model, prepared corpus or checkpoint, which new text inherits."""

    def resolve_rules(self) -> TokenRules:
        """Return `base_rules` with the user's options applied."""
        base = self.base_rules.normalisation
        normalisation = replace(
            base, script=self.script or base.script, case=self.case or base.case
        )
        return self.base_rules.merge_with(
            TokenRules(normalisation, self.dictionary, self.stop_words)
        )

    @property
    def discovers_terms(self) -> bool:
        """The value of `discover_terms`, or else its default."""
        if self.discover_terms is None:
            return self.discovers_by_default and self.base_rules.normalisation.version > 1
        return self.discover_terms

    def disable_default_discovery(self) -> Self:
        """Return options that discover terms only if the user explicitly requested that."""
        return replace(self, discovers_by_default=False)

    @classmethod
    def pop_from_kwargs(cls, kwargs: dict[str, Any]) -> Self:
        """Remove USER_OPTION_NAMES from `kwargs`, and return them as validated options.

        A value of None selects the default. Raises SettingError for an invalid value, and
        InputError for an invalid dictionary or stop word list.
        """
        values = {name: kwargs.pop(name, None) for name in USER_OPTION_NAMES}
        check_choice("input", values["input"], InputFormat, optional=True)
        check_choice("script", values["script"], ScriptMode, optional=True)
        check_choice("case", values["case"], CaseMode, optional=True)
        check_encoding(values["encoding"])
        overrides = {name: value for name, value in values.items() if value is not None}
        if "field" in overrides:
            field = overrides["field"]
            is_list = isinstance(field, Iterable) and not isinstance(field, str)
            overrides["field"] = tuple(dict.fromkeys(map(str, field if is_list else [field])))
        if "dictionary" in overrides:
            overrides["dictionary"] = read_dictionary(overrides["dictionary"])
        if "stop_words" in overrides:
            overrides["stop_words"] = _read_stop_words(overrides["stop_words"])
        return cls(**overrides)
