"""Fit the term classifier on labelled candidates, and write its weights into the package.

    python scripts/fit_terms.py --labelled medical.txt medical-labels.tsv --labelled ...

Each corpus is raw UTF-8 text. Each line of its label file has a candidate, a tab, and 1 if the
candidate is a term or 0 if it is not. Use corpora from several domains.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import orjson
from sklearn.linear_model import LogisticRegression

from hanvec.corpus.spelling_ids import TEXT_ENCODING, SpellingEncoder
from hanvec.corpus.terms.atoms import AtomTable
from hanvec.corpus.terms.discovery import SpelledText, find_text_candidates
from hanvec.corpus.terms.features import APPOSITION_FEATURE, Candidates
from hanvec.corpus.terms.scoring import WEIGHTS_FILE
from hanvec.corpus.tokenisation import tokenise_text
from hanvec.text.rules import TokenRules

L2_PENALTY = 3.0
# Features are standardised, but a rare binary feature is not scaled up by more than this allows.
MIN_FEATURE_SCALE = 0.4


def find_file_candidates(path: Path) -> Candidates:
    """Return the candidate terms of the raw text at `path`, under the default rules."""
    rules = TokenRules()
    encoder = SpellingEncoder()
    id_by_spelling = encoder.id_by_spelling
    tokens = tokenise_text(path.read_text("utf-8"), "raw", rules.dictionary, rules.normalisation)
    ids = encoder.encode_delimited_text(tokens.encode(TEXT_ENCODING))
    atom_table = AtomTable.from_spellings(id_by_spelling, rules.dictionary, rules.normalisation)
    with tempfile.TemporaryFile() as file:
        file.write(ids.data)
        text = SpelledText(file, len(ids), [range(len(ids))], id_by_spelling)
        return find_text_candidates(text, atom_table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--labelled",
        nargs=2,
        type=Path,
        action="append",
        required=True,
        metavar=("CORPUS", "LABELS"),
    )
    parser.add_argument("--output", type=Path, default=Path(str(WEIGHTS_FILE)))
    args = parser.parse_args()

    feature_rows, labels = [], []
    for corpus_path, labels_path in args.labelled:
        label_by_term = dict(
            line.split("\t") for line in labels_path.read_text("utf-8").splitlines()
        )
        candidates = find_file_candidates(corpus_path)
        # `select_terms` applies this feature as a filter, so it has no weight.
        del candidates.features[APPOSITION_FEATURE]
        matrix = np.column_stack(list(candidates.features.values()))
        for term, feature_row in zip(candidates.terms, matrix, strict=True):
            if term in label_by_term:
                feature_rows.append(feature_row)
                labels.append(label_by_term[term] == "1")

    features = np.array(feature_rows, np.float64)
    means = features.mean(0)
    scales = np.maximum(features.std(0), MIN_FEATURE_SCALE)
    classifier = LogisticRegression(alpha=L2_PENALTY, max_iter=1000)
    classifier.fit((features - means) / scales, labels)
    weights = classifier.coef_[0] / scales
    model = {
        "intercept": round(float(classifier.intercept_[0] - weights @ means), 4),
        "weights": dict(zip(candidates.features, weights.round(4).tolist(), strict=True)),
    }
    args.output.write_bytes(orjson.dumps(model, option=orjson.OPT_INDENT_2) + b"\n")
    print(f"fitted on {len(labels):,} candidates, of which {sum(labels):,} are terms")


if __name__ == "__main__":
    main()
