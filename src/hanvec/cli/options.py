"""Annotated types for the arguments and options that several commands share.

An option whose default is None leaves the choice to the library, so its help text states the
effective default.
"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hanvec.core.types import CaseMode, DeviceName, InputFormat, ScriptMode

# Sources and results.
CorpusPaths = Annotated[
    list[str],
    Argument(
        metavar="CORPUS...",
        help="Paths or URLs of text files, directories or prepared corpora; - for standard input.",
    ),
]
ModelPath = Annotated[str, Argument(metavar="MODEL", help="A model directory.")]
SourcePath = Annotated[str, Argument(metavar="SOURCE", help="A model or thesaurus directory.")]
ReviewPath = Annotated[
    Path | None,
    Option(help="A file of verdicts that override a thesaurus, with lines such as '买 卖 reject'."),
]
JsonFlag = Annotated[bool, Option("--json", help="Print the result as JSON.")]
ResultCount = Annotated[int, Option("-n", help="The number of results.")]

# Reading a corpus.
CorpusFormat = Annotated[InputFormat | None, Option(help="The input format.  [default: detected]")]
TextField = Annotated[
    list[str] | None,
    Option(
        help="The JSON key, table column or XML element that contains the text; may be repeated.  "
        "[default: detected]"
    ),
]
DictionaryPath = Annotated[
    Path | None, Option(help="A file of terms that the segmenter must not split, one per line.")
]
SkipBadLinesFlag = Annotated[
    bool, Option("--skip-bad-lines", help="Count and skip lines that cannot be decoded or parsed.")
]
Encoding = Annotated[
    str | None, Option(help="The character encoding of the input.  [default: detected]")
]
Script = Annotated[
    ScriptMode | None,
    Option(
        help="Merge traditional and simplified spellings (經濟, 经济), or keep them separate.  "
        "[default: merge]"
    ),
]
Case = Annotated[
    CaseMode | None,
    Option(
        help="Merge spellings that differ in letter case (HPV, hpv), or keep them.  [default: fold]"
    ),
]
StopWordsPath = Annotated[
    Path | None, Option(help="A file of words to leave out of the vectors and the thesaurus.")
]
DiscoverTermsFlag = Annotated[
    bool | None,
    Option(
        "--discover-terms/--no-discover-terms",
        help="Find the terms of raw text and keep them whole.  "
        "[default: on, except with --preset paper or --vectors]",
        show_default=False,
    ),
]
Parser = Annotated[
    str | None, Option(help="The name or directory of a spaCy model.  [default: zh_core_web_sm]")
]

# Execution.
Device = Annotated[
    DeviceName, Option(help="The training device. auto selects the CPU; cuda is experimental.")
]
RayAddress = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on a Ray cluster: HOST:PORT, auto or local.")
]
ThreadCount = Annotated[int | None, Option(help="The number of threads.  [default: all cores]")]

# Training.
VectorSize = Annotated[int | None, Option(help="The vector dimension.  [default: 200]")]
WindowSize = Annotated[
    int | None, Option(help="The maximum number of context words on each side of the target.")
]
NegativeCount = Annotated[int | None, Option(help="The number of negative samples per prediction.")]
SubsamplingThreshold = Annotated[
    float | None,
    Option(help="The relative frequency above which words are subsampled; 0 keeps every token."),
]
MinCount = Annotated[
    int | None, Option(help="The minimum corpus frequency of a trained word.  [default: 5]")
]
EpochCount = Annotated[
    int | None, Option(help="The number of epochs.  [default: depends on the corpus size]")
]
LearningRate = Annotated[float | None, Option(help="The initial learning rate.")]
Seed = Annotated[
    int | None,
    Option(help="The random seed. Runs on one CPU thread are reproducible.  [default: 1]"),
]
Prior = Annotated[
    str | None,
    Option(
        metavar="MODEL",
        help="Fuse a pretrained encoder with the vectors: default, a Hugging Face name or a "
        "directory. It is downloaded if needed.",
    ),
]
