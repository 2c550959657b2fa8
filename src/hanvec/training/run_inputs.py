"""The resolved inputs of a training run."""

from dataclasses import dataclass

from hanvec.corpus.corpus import Corpus
from hanvec.training.models.settings import Settings
from hanvec.training.models.user_tables import UserTables
from hanvec.training.models.vocabulary import Vocabulary, WordVocabulary
from hanvec.vectors.model import Model


@dataclass(frozen=True, repr=False, eq=False)
class RunInputs:
    """Everything that determines the weights of a run, with all defaults resolved."""

    corpus: Corpus
    settings: Settings
    user_tables: UserTables
    base_model: Model | None
    words: WordVocabulary
    vocabulary: Vocabulary


def resolve_inputs(
    corpus: Corpus, settings: Settings, user_tables: UserTables, base_model: Model | None
) -> RunInputs:
    """Build the vocabulary, and resolve the settings that depend on the corpus size."""
    words = WordVocabulary.from_corpus(corpus, settings, base_model)
    settings = settings.resolve_defaults(words.corpus_token_count)
    vocabulary = Vocabulary.from_words(words, corpus.rules.normalisation, settings, user_tables)
    return RunInputs(corpus, settings, user_tables, base_model, words, vocabulary)
