"""Finding and running the pretrained text encoders that serve as a prior."""

import logging
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from hanvec.core.arrays import Float32Array
from hanvec.core.dependencies import format_install_hint
from hanvec.core.errors import SettingError
from hanvec.core.paths import PathLike

_REQUIRED_MODULES = ("huggingface_hub", "model2vec", "sentence_transformers")
# This key of config.json distinguishes a model2vec model from a transformer.
_MODEL2VEC_CONFIG_KEY = "normalize"
_TRANSFORMER_BATCH_SIZE = 256
_MAX_HUB_TIMEOUT_SECONDS = 86_400


class EncoderSource(NamedTuple):
    """One encoder of a prior."""

    location: str
    """A Hugging Face name or a local directory."""
    weight: float = 1.0
    """Its weight among the encoders of the prior."""
    max_word_count: int | None = None
    """How many words it encodes at most; None for all."""


class PriorSource(NamedTuple):
    """The value of the option `prior`, and the encoders that it stands for."""

    name: str
    encoders: tuple[EncoderSource, ...]


class Encoder(NamedTuple):
    """A loaded encoder."""

    tokens: Collection[str]
    """The vocabulary of its tokeniser."""
    encode_words: Callable[[Sequence[str]], Float32Array]


# The static encoder covers every word in seconds. The transformer depends less on
# spelling, but encodes only a few hundred words a second.
DEFAULT_SOURCES = (
    EncoderSource("minishlab/potion-multilingual-128M", 0.6),
    EncoderSource("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 0.45, 20_000),
)


@contextmanager
def _translate_load_errors(location: str) -> Iterator[None]:
    """Translate every error into SettingError, and hide download progress bars.

    The libraries document no exception types for a missing or corrupt model.
    """
    from huggingface_hub import constants
    from huggingface_hub.utils import disable_progress_bars

    # The hub's HTTP client raises OverflowError if the environment sets over 24 days.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _MAX_HUB_TIMEOUT_SECONDS)
    try:
        with disable_progress_bars():
            yield
    except Exception as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise SettingError(
            f"cannot load the prior {location!r}; give 'default', or the directory or Hugging Face "
            f"name of a model2vec or sentence-transformers model ({cause})"
        ) from error


def _read_model_file(location: str, filename: str) -> bytes:
    """Return one file of the model at `location`, downloading only that file."""
    from huggingface_hub import hf_hub_download

    if Path(location).is_dir():
        return Path(location, filename).read_bytes()
    return Path(hf_hub_download(location, filename)).read_bytes()


def _is_model2vec_model(location: str) -> bool:
    """Return whether the model at `location` is in model2vec's format; raise if there is none."""
    from huggingface_hub.errors import EntryNotFoundError

    try:
        return _MODEL2VEC_CONFIG_KEY in orjson.loads(_read_model_file(location, "config.json"))
    except (FileNotFoundError, EntryNotFoundError):
        # A static sentence-transformers model has only this file.
        _read_model_file(location, "modules.json")
        return False


def resolve_prior(prior: PathLike) -> PriorSource:
    """Return the encoders that `prior` names, without loading them.

    Raises SettingError if the extra `prior` is not installed or an encoder does not exist.
    """
    if not isinstance(prior, str | os.PathLike) or not prior:
        raise SettingError(f"prior must be 'default', a model's name or a directory, not {prior!r}")
    if missing_modules := [name for name in _REQUIRED_MODULES if not find_spec(name)]:
        raise SettingError(f"prior requires {missing_modules[0]}; {format_install_hint('prior')}")
    is_local_path = (
        isinstance(prior, os.PathLike) or prior.startswith((".", "~")) or os.path.isabs(prior)
    )
    if (is_local_path or os.path.isfile(prior)) and not os.path.isdir(prior):
        raise SettingError(f"the prior {os.fspath(prior)!r} is not a directory")
    sources = DEFAULT_SOURCES if prior == "default" else (EncoderSource(os.fspath(prior)),)
    for source in sources:
        with _translate_load_errors(source.location):
            _is_model2vec_model(source.location)
    return PriorSource(os.fspath(prior), sources)


def _load_model2vec_encoder(location: str) -> Encoder:
    from model2vec import StaticModel

    model = StaticModel.from_pretrained(location, force_download=False)
    return Encoder(model.tokens, lambda words: np.asarray(model.encode(words), np.float32))


def _load_sentence_transformer(location: str) -> Encoder:
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import set_tqdm_hook

    previous_hook = set_tqdm_hook(
        lambda tqdm, args, kwargs: tqdm(*args, **kwargs | {"disable": True})
    )
    try:
        model = SentenceTransformer(location, device="cpu")
    finally:
        set_tqdm_hook(previous_hook)

    def encode_words(words: Sequence[str]) -> Float32Array:
        vectors = model.encode(
            list(words), batch_size=_TRANSFORMER_BATCH_SIZE, show_progress_bar=False
        )
        return np.asarray(vectors, np.float32)

    return Encoder(model.tokenizer.get_vocab(), encode_words)


def load_encoder(location: str) -> Encoder:
    """Load the encoder at `location`, downloading it if needed; raise SettingError on failure."""
    logging.getLogger(__name__).info(f"prior       loading {location}")
    with _translate_load_errors(location):
        if _is_model2vec_model(location):
            return _load_model2vec_encoder(location)
        return _load_sentence_transformer(location)
