"""Chinese word, character and component vectors, and a thesaurus, from your own text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hanvec.api.compare import compare as compare
    from hanvec.api.diff import diff as diff
    from hanvec.api.discover_terms import discover_terms as discover_terms
    from hanvec.api.evaluate import evaluate as evaluate
    from hanvec.api.expand_query import expand_query as expand_query
    from hanvec.api.export import export as export
    from hanvec.api.import_vectors import import_vectors as import_vectors
    from hanvec.api.load import info as info
    from hanvec.api.load import load as load
    from hanvec.api.plot import plot as plot
    from hanvec.api.prepare import demo_corpus as demo_corpus
    from hanvec.api.prepare import prepare as prepare
    from hanvec.api.review import review as review
    from hanvec.api.serve import serve as serve
    from hanvec.api.thesaurus import thesaurus as thesaurus
    from hanvec.api.train import train as train
    from hanvec.core.errors import HanvecError as HanvecError
    from hanvec.core.progress import Progress as Progress
    from hanvec.corpus.corpus import Corpus as Corpus
    from hanvec.evaluation.hownet import HowNet as HowNet
    from hanvec.synonyms.thesaurus import Thesaurus as Thesaurus
    from hanvec.text.characters import character as character
    from hanvec.vectors.model import Model as Model

__version__ = "0.1.0"

# The module that defines each public name. It is imported on first access, so that `--help` does
# not load NumPy, and a model query does not load Numba.
_LAZY_EXPORTS = {
    "Corpus": "corpus.corpus",
    "HanvecError": "core.errors",
    "HowNet": "evaluation.hownet",
    "Model": "vectors.model",
    "Progress": "core.progress",
    "Thesaurus": "synonyms.thesaurus",
    "character": "text.characters",
    "compare": "api.compare",
    "demo_corpus": "api.prepare",
    "diff": "api.diff",
    "discover_terms": "api.discover_terms",
    "evaluate": "api.evaluate",
    "expand_query": "api.expand_query",
    "export": "api.export",
    "import_vectors": "api.import_vectors",
    "info": "api.load",
    "load": "api.load",
    "prepare": "api.prepare",
    "plot": "api.plot",
    "review": "api.review",
    "serve": "api.serve",
    "thesaurus": "api.thesaurus",
    "train": "api.train",
}
__all__ = list(_LAZY_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _LAZY_EXPORTS:
        raise AttributeError(f"module 'hanvec' has no attribute {name!r}")
    return getattr(import_module(f"hanvec.{_LAZY_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
