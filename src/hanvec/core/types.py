"""The `Literal` types of enumerated settings. `--help` imports this, so it must not load NumPy."""

from typing import Literal

ModelName = Literal["jwe", "cbow", "skipgram", "cwe", "mge"]
Preset = Literal["paper"]
PartKind = Literal["components", "radicals", "none"]
PartSource = Literal["context", "target", "both"]
GradientMode = Literal["divided", "undivided"]
ReadoutMode = Literal["blend", "plain"]
TokenFilter = Literal["words", "han", "all"]
DeviceName = Literal["auto", "cpu", "cuda"]

TextForm = Literal["raw", "segmented", "tagged", "conllu"]
InputFormat = Literal[
    "raw", "segmented", "slashed", "tagged", "wrapped", "bio", "conllu", "jsonl", "csv", "xml"
]
CaseMode = Literal["fold", "keep"]
"""Whether spellings that differ only in letter case are one word."""
ScriptMode = Literal["merge", "keep"]
"""Whether the traditional and simplified spellings of a word are one word."""

ThesaurusMethod = Literal["synonym", "blend", "lin", "char", "char-radical"]
ContextSource = Literal["window", "dependency"]
SimilarityMeasure = Literal["lin", "cosine", "dice"]

VectorKind = Literal["word", "char", "component"]
TermFormat = Literal["table", "jieba", "ik"]
SynonymFormat = Literal[
    "solr",
    "solr-weighted",
    "solr-schema",
    "elasticsearch",
    "elasticsearch-api",
    "meilisearch",
    "typesense",
    "tsv",
]
ExportFormat = Literal["word2vec", "word2vec-binary", "projector", SynonymFormat]
Analyzer = Literal["standard", "smartcn", "ik", "whitespace"]
"""The tokenizer with which a search engine splits queries and synonym rules."""
SpellingMode = Literal["all", "stored"]
"""Whether rules cover each script and letter case of a word, or only its most frequent spelling."""
Relation = Literal[
    "synonym",
    "abbreviation",
    "alias",
    "variant",
    "sibling",
    "antonym",
    "broader",
    "narrower",
    "related",
]
"""What the second term of a pair is to the first. The first four are interchangeable."""
