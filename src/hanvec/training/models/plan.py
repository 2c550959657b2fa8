"""A model architecture as data. Engines execute a plan without knowing which model it describes."""

from dataclasses import dataclass

from hanvec.numeric.sparse import RaggedRows


@dataclass(frozen=True)
class Term:
    """A weighted mean of the input rows of the context words, of the target word, or of both."""

    rows_by_word: RaggedRows
    """For each word id, the input rows that represent the word, and their weights in the mean."""
    from_context: bool = True
    from_target: bool = False
    weight_in_head: float = 1.0
    """The coefficient of this mean in the sum that forms the head's hidden vector."""
    divides_gradient: bool = True
    """If true, each row receives its exact gradient. If false, each row receives the whole
    gradient of the hidden vector, as in word2vec."""
    learning_rate_factor: float = 1.0
    """The multiplier of the learning rate for this term's rows."""


Head = tuple[Term, ...]
"""Terms whose sum is one hidden vector, which predicts the target word with its own loss."""


@dataclass(frozen=True)
class Plan:
    """The predictors of a model, the sizes of its weight matrices, and its plain read-out."""

    heads: tuple[Head, ...]
    """All heads use the same output rows and the same negatives."""
    word_count: int
    """The number of output rows. The first `word_count` input rows also belong to the words."""
    input_row_count: int
    readout_rows: RaggedRows
    """For each word, then character, then part, the input rows whose weighted sum is its vector."""

    @property
    def terms(self) -> list[Term]:
        """The terms of all heads, in order."""
        return [term for head in self.heads for term in head]
