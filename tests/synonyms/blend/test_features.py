"""Every feature of schema version 1, against a plain implementation of its definition.

The reference starts from the text and the model's weights, and shares no code with the blend.
"""

import math
import random
from collections import Counter, defaultdict
from itertools import combinations, product
from statistics import fmean

import numpy as np
import pytest

import hanvec
from hanvec.parallel.executor import LocalExecutor
from hanvec.synonyms.blend.graph import build_neighbour_graph
from hanvec.synonyms.blend.ranker import build_candidate_features
from hanvec.synonyms.blend.schema import SCHEMAS
from hanvec.synonyms.builder import build_context_matrix
from hanvec.synonyms.pair_keys import pack_pair_keys, unpack_pair_keys
from hanvec.synonyms.settings import ThesaurusSettings
from hanvec.text.normalisation import Normalisation
from hanvec.vectors.lexicon import Lexicon
from hanvec.vectors.model import TrainingData

from helpers.contexts import compute_ppmi, compute_similarity, iter_window_triples

SCHEMA = SCHEMAS[1]
CLASS_BY_TOKEN = {
    "的": "attributive",
    "了": "aspect",
    "是": "copula",
    "到": "preposition",
    "不": "negation",
    "很": "degree",
    "地": "adverbial",
    "个": "measure",
    "和": "conjunction",
    "、": "enumeration",
    "把": "coverb",
    "要": "modal",
    "等": "etcetera",
    "中": "localiser",
    "或": "other",
    ",": "punctuation",
    "。": "punctuation",
}
PATTERN_BY_CONNECTIVE = {"、": "enumeration", "和": "and", "或": "or", "到": "transition"}
PATTERNS = ("near", "adjacent", "parallel", *PATTERN_BY_CONNECTIVE.values())
EDGE_INDICES = {"first": 0, "last": -1}


def generate_lines():
    """Return random text whose words share characters and radicals, and fill every pattern."""
    rng = random.Random(0)
    characters = "河江海湖买卖大小无医"
    words = ["河", "买", "大", "a河", "河江海湖", "河江海买", "大同小异"]
    for length, count in [(2, 50), (3, 12), (4, 6)]:
        words += ["".join(rng.choices(characters, k=length)) for _ in range(count)]
    tokens = [*words, *CLASS_BY_TOKEN, *CLASS_BY_TOKEN, *PATTERN_BY_CONNECTIVE]
    lines = [rng.choices(tokens, k=rng.randint(2, 16)) for _ in range(400)]
    for _ in range(150):
        lines.append([rng.choice(words), rng.choice("、和或到"), rng.choice(words)])
    return [*lines, ["湖医"], ["大江小海"]]  # below the minimum count, but still in the vocabulary


def normalise(vector):
    return vector / np.linalg.norm(vector)


def centre(vector_by_word):
    unit_vectors = {word: normalise(vector) for word, vector in vector_by_word.items()}
    mean = np.mean(list(unit_vectors.values()), 0)
    return {word: normalise(vector - mean) for word, vector in unit_vectors.items()}


def is_word(token):
    return token not in ("、", ",", "。")


def iter_edge_pairs(left, right):
    """Yield a name such as first_last, and that character of `left` and of `right`."""
    for left_edge, right_edge in product(EDGE_INDICES, repeat=2):
        left_char, right_char = left[EDGE_INDICES[left_edge]], right[EDGE_INDICES[right_edge]]
        yield f"{left_edge}_{right_edge}", left_char, right_char


def find_substitution(left, right):
    """Return the set of the two edge characters by which the words differ, or None."""
    if left[1:] == right[1:]:
        return frozenset([left[0], right[0]])
    if left[:-1] == right[:-1]:
        return frozenset([left[-1], right[-1]])
    return None


def classify_cooccurrence(line, earlier, later):
    """Return the patterns that the tokens at two positions of `line` form."""
    between = line[earlier + 1 : later]
    if "。" in between:
        return []
    if not between:
        return ["near", "adjacent"]
    if len(between) == 1 and between[0] in PATTERN_BY_CONNECTIVE:
        return ["near", PATTERN_BY_CONNECTIVE[between[0]]]
    is_parallel = any(
        line[earlier + offset] == line[later + offset]
        and is_word(line[later + offset])
        and line[later + offset] not in PATTERN_BY_CONNECTIVE
        for offset in (-1, 1)
        if earlier + offset >= 0 and later + offset < len(line)
    )
    return ["near", "parallel"] if is_parallel else ["near"]


class FirstStageReference:
    """The first-stage features of the entries `words`, in float64. Pairs are frozensets."""

    def __init__(self, lines, words, model_matrices):
        self.words = words
        self.token_counts = Counter(token for line in lines for token in line)
        self.ppmi = compute_ppmi(iter_window_triples(lines))
        self.embeddings = {
            name: centre(dict(zip(words, matrix.astype(float), strict=True)))
            for name, matrix in model_matrices.items()
        }
        self.add_svd_embeddings()
        self.mine_candidates()
        self.count_adjacent_classes(lines)
        self.count_patterns(lines)
        self.add_character_embeddings()
        self.count_character_pairs()
        self.entry_features = {word: self.compute_entry_features(word) for word in words}

    def add_svd_embeddings(self):
        """With fewer than 160 entries, the blend's randomised SVD equals the exact one."""
        contexts = list({context for word in self.words for context in self.ppmi[word]})
        rows = [[self.ppmi[word].get(context, 0) for context in contexts] for word in self.words]
        matrix = np.array([normalise(np.array(row)) for row in rows])
        left_vectors, singular_values, _ = np.linalg.svd(matrix, full_matrices=False)
        svd = centre(dict(zip(self.words, left_vectors * np.sqrt(singular_values), strict=True)))
        self.embeddings["context_svd"] = svd
        self.embeddings["leading_svd"] = {word: normalise(svd[word][:24]) for word in self.words}

    def mine_candidates(self):
        self.top_scores = defaultdict(dict)
        self.candidates = set()
        scored_neighbours = defaultdict(list)
        for left, right in combinations(self.words, 2):
            vector_cosine = self.compute_dot("vectors", left, right)
            scores = {
                "lin": compute_similarity(self.ppmi[left], self.ppmi[right]),
                "vectors": vector_cosine,
                "combined": (vector_cosine + self.compute_dot("context_svd", left, right)) / 2,
            }
            for miner, score in scores.items():
                scored_neighbours[left, miner].append((score, right))
                scored_neighbours[right, miner].append((score, left))
        centroids = {}
        for (word, miner), neighbours in scored_neighbours.items():
            top_60 = sorted(neighbours, reverse=True)[:60]
            self.top_scores[word][miner] = [score for score, _ in top_60]
            self.candidates |= {frozenset([word, other]) for score, other in top_60 if score}
            if miner == "combined":
                svd = self.embeddings["context_svd"]
                centroids[word] = sum(svd[other] for _, other in top_60[:10])
        self.embeddings["neighbour_centroid"] = centre(centroids)

    def count_adjacent_classes(self, lines):
        counts = defaultdict(Counter)
        for line in lines:
            classes = [CLASS_BY_TOKEN.get(token, "other") for token in [",", *line, ","]]
            for index, token in enumerate(line):
                counts[token].update([f"previous_{classes[index]}", f"next_{classes[index + 2]}"])
        names = [
            f"{side}_{token_class}"
            for side in ("previous", "next")
            for token_class in dict.fromkeys(CLASS_BY_TOKEN.values())
        ]
        self.function_words = {
            word: {name: math.sqrt(counts[word][name] / self.token_counts[word]) for name in names}
            for word in self.words
        }
        self.embeddings["function_words"] = {
            word: np.array(list(values.values())) for word, values in self.function_words.items()
        }

    def count_patterns(self, lines):
        self.pattern_counts = defaultdict(Counter)
        for line in lines:
            for earlier, later in combinations(range(len(line)), 2):
                pair = frozenset([line[earlier], line[later]])
                if later - earlier <= 10 and pair in self.candidates:
                    self.pattern_counts[pair].update(classify_cooccurrence(line, earlier, later))

    def add_character_embeddings(self):
        inputs, outputs = self.embeddings["inputs"], self.embeddings["outputs"]
        svd = self.embeddings["context_svd"]
        combined = {
            word: normalise(np.append(svd[word], normalise(inputs[word] + outputs[word])))
            for word in self.words
        }
        self.combined_embeddings = combined
        self.words_by_character = {
            char: [word for word in self.words if char in word] for char in "".join(self.words)
        }
        self.character_embeddings = {
            char: normalise(sum(combined[word] for word in words))
            for char, words in self.words_by_character.items()
        }
        self.embeddings["character_centroid"] = {
            word: normalise(sum(self.character_embeddings[char] for char in set(word)))
            for word in self.words
        }

    def count_character_pairs(self):
        self.character_pairs = defaultdict(Counter)
        for pair in self.candidates:
            if characters := find_substitution(*pair):
                counts = self.character_pairs[characters]
                counts["substitution"] += 1
                for pattern, count in self.pattern_counts[pair].items():
                    counts[f"substitution_{pattern}"] += math.log1p(count)
        for token, count in self.token_counts.items():
            if len(token) == 2:
                self.character_pairs[frozenset(token)]["compound"] += count
            if len(token) == 4:
                self.character_pairs[frozenset(token[0::2])]["idiom"] += 1
                self.character_pairs[frozenset(token[1::2])]["idiom"] += 1

    def compute_dot(self, embedding, left, right, right_embedding=None):
        return (
            self.embeddings[embedding][left] @ self.embeddings[right_embedding or embedding][right]
        )

    def compute_entry_features(self, word):
        count = self.token_counts[word]
        features = {
            "entry.log_count": math.log(count),
            "entry.log_frequency": math.log(count / self.token_counts.total()),
            "entry.log_pmi_per_occurrence": math.log((1 + sum(self.ppmi[word].values())) / count),
            "entry.input_output_cosine": self.compute_dot("inputs", word, word, "outputs"),
            "entry.is_han": "a" not in word,
            "entry.has_negation": "不" in word or "无" in word,
        }
        for length in (1, 2, 3):
            features[f"entry.longer_than_{length}"] = len(word) > length
        for miner, scores in self.top_scores[word].items():
            values = [math.log(score + 1e-4) for score in scores] if miner == "lin" else scores
            for k in (1, 10, 60):
                features[f"entry.{miner}_density_top_{k}"] = fmean(values[:k])
        for name, value in self.function_words[word].items():
            features[f"function_words.{name}"] = value
        combined = self.combined_embeddings
        for edge, index in EDGE_INDICES.items():
            words = self.words_by_character[word[index]]
            cosines = [combined[word] @ combined[other] for other in words if other != word]
            pairwise = [combined[left] @ combined[right] for left, right in combinations(words, 2)]
            features[f"edges.agreement_{edge}"] = sum(cosines) / len(words)
            features[f"edges.cohesion_{edge}"] = fmean(pairwise) if pairwise else 0
            features[f"edges.log_word_count_{edge}"] = math.log(len(words))
        return features

    def compute_usage_features(self, left, right):
        shared_contexts = self.ppmi[left].keys() & self.ppmi[right].keys()
        similarity = compute_similarity(self.ppmi[left], self.ppmi[right])
        features = {"lin.log_similarity": math.log(similarity + 1e-4)}
        for side, word in [("left", left), ("right", right)]:
            shared_pmi = sum(self.ppmi[word][context] for context in shared_contexts)
            fraction = shared_pmi / sum(self.ppmi[word].values())
            features[f"lin.log_{side}_shared_fraction"] = math.log(fraction + 1e-4)
        for embedding in self.embeddings:
            features[f"embedding_dot.{embedding}"] = self.compute_dot(embedding, left, right)
        for direction, pair in [("left_right", (left, right)), ("right_left", (right, left))]:
            prefix = f"cross_dot.{direction}"
            features[f"{prefix}_input_output"] = self.compute_dot("inputs", *pair, "outputs")
            features[f"{prefix}_svd_centroid"] = self.compute_dot(
                "context_svd", *pair, "neighbour_centroid"
            )
        for pattern in PATTERNS:
            count = self.pattern_counts[frozenset([left, right])][pattern]
            rate = 1000 * count / self.token_counts[right]
            features[f"patterns.log_count_{pattern}"] = math.log1p(count)
            features[f"patterns.log_rate_{pattern}"] = math.log1p(rate)
        return features

    def compute_spelling_features(self, left, right):
        left_chars, right_chars = set(left) - {"a"}, set(right) - {"a"}
        left_radicals, right_radicals = (
            {hanvec.character(char).radical_number for char in chars} - {1, 2, 3, 4, 5, 6}
            for chars in (left_chars - right_chars, right_chars - left_chars)
        )
        features = {
            "spelling.shared_characters": min(len(left_chars & right_chars), 3),
            "spelling.shared_radicals": min(len(left_radicals & right_radicals), 3),
            "spelling.is_substring": left in right or right in left,
        }
        counts = {}
        for name, left_char, right_char in iter_edge_pairs(left, right):
            is_equal = left_char == right_char
            cosine = self.character_embeddings[left_char] @ self.character_embeddings[right_char]
            features[f"edge_characters.{name}_equal"] = is_equal
            features[f"edge_characters.{name}_cosine"] = cosine
            characters = frozenset([left_char, right_char])
            counts[name] = Counter() if is_equal else self.character_pairs[characters]
        aligned = counts["first_first"] | counts["last_last"]  # the maximum of each count
        crossed = counts["first_last"] | counts["last_first"]
        pattern_columns = [f"substitution_{pattern}" for pattern in PATTERNS]
        for column in ["substitution", *pattern_columns, "compound", "idiom"]:
            features[f"character_pairs.aligned_{column}"] = math.log1p(aligned[column])
        for column in ["substitution", "substitution_near", "compound"]:
            features[f"character_pairs.crossed_{column}"] = math.log1p(crossed[column])
        return features

    def compute_features(self, left, right):
        return {
            **self.compute_usage_features(left, right),
            **self.compute_spelling_features(left, right),
            **{f"left_{name}": value for name, value in self.entry_features[left].items()},
            **{f"right_{name}": value for name, value in self.entry_features[right].items()},
        }


class SecondStageReference:
    """The second-stage features, given the synonym and antonym logits of each candidate pair."""

    def __init__(self, logits_by_pair, vectors):
        self.vectors = vectors
        self.substitutions = defaultdict(list)
        scored_neighbours = defaultdict(list)
        for (left, right), logits in logits_by_pair.items():
            synonym, antonym = (1 / (1 + math.exp(-logit)) for logit in logits)
            probabilities = {"synonym": synonym, "antonym": antonym}
            for relation, probability in probabilities.items():
                scored_neighbours[left, relation].append((probability, right))
                scored_neighbours[right, relation].append((probability, left))
            self.substitutions[find_substitution(left, right)].append(probabilities)
        self.lists = {}
        for (word, relation), neighbours in scored_neighbours.items():
            top_k = sorted(neighbours, reverse=True)[: 30 if relation == "synonym" else 10]
            self.lists[word, relation] = {other: probability for probability, other in top_k}
        self.centroids = {}
        for word in vectors:
            synonyms = self.lists[word, "synonym"]
            centroid = sum(vectors[other] * probability for other, probability in synonyms.items())
            self.centroids[word] = normalise(centroid)

    def compute_features(self, left, right):
        relations = ("synonym", "antonym")
        centroids, vectors = self.centroids, self.vectors
        features = {
            "synonym_centroid_dot.centroid_centroid": centroids[left] @ centroids[right],
            "synonym_centroid_dot.centroid_vector": centroids[left] @ vectors[right],
            "synonym_centroid_dot.vector_centroid": vectors[left] @ centroids[right],
        }
        for left_relation, right_relation in product(relations, repeat=2):
            left_list = self.lists[left, left_relation]
            right_list = self.lists[right, right_relation]
            shared_words = left_list.keys() & right_list.keys()
            sums = {
                "left_sum": sum(left_list[word] for word in shared_words),
                "right_sum": sum(right_list[word] for word in shared_words),
                "dot": sum(left_list[word] * right_list[word] for word in shared_words),
            }
            for name, value in sums.items():
                prefix = f"list_overlap.{left_relation}_{right_relation}"
                features[f"{prefix}_log_{name}"] = math.log(value + 1e-3)
        for (side, word), relation in product([("left", left), ("right", right)], relations):
            ranked = list(self.lists[word, relation].values())
            for name, value in {
                "rank_1": ranked[0],
                "rank_5": ranked[4],
                "sum": sum(ranked),
            }.items():
                features[f"{side}_lists.{relation}_log_{name}"] = math.log(value + 1e-3)
        for name, left_char, right_char in iter_edge_pairs(left, right):
            pairs = self.substitutions[frozenset([left_char, right_char])]
            features[f"substitutions.{name}_log_count"] = math.log1p(len(pairs))
            for relation in relations:
                total = sum(probabilities[relation] for probabilities in pairs)
                features[f"substitutions.{name}_{relation}"] = math.sqrt(total / (len(pairs) + 1))
        return features


@pytest.fixture(scope="module")
def blend():
    """The blend's candidate keys and extractor, and the reference for the same text and model."""
    lines = generate_lines()
    executor = LocalExecutor(1)
    settings = ThesaurusSettings(contexts="window", min_count=5)
    corpus = hanvec.prepare(lines)
    entries, contexts = build_context_matrix(corpus, settings, executor, None, hanvec.Progress())
    # Random weights make the test independent of training.
    matrices = np.random.default_rng(0).normal(0.3, 1, (3, len(entries), 12)).astype(np.float32)
    vectors, inputs, outputs = matrices
    model = hanvec.Model.from_vectors(
        Lexicon({"word": entries.words, "char": [], "component": []}, Normalisation()),
        vectors,
        entries.counts,
        {},
        training_data=TrainingData(inputs, outputs, corpus.rules, {}, [], []),
    )
    pair_keys, extractor = build_candidate_features(entries, contexts, model, 50, executor)
    model_matrices = {"vectors": vectors, "inputs": inputs, "outputs": outputs}
    return pair_keys, extractor, FirstStageReference(lines, entries.words, model_matrices)


def list_word_pairs(words, pair_keys):
    left_ids, right_ids = unpack_pair_keys(pair_keys)
    return [(words[left], words[right]) for left, right in zip(left_ids, right_ids, strict=True)]


def assert_features_match(extractor, stage, reference):
    """Compare a sample of all pairs, which includes pairs that are not candidates."""
    pair_keys = pack_pair_keys(*np.triu_indices(len(extractor.words), 1))[::6]
    pairs = list_word_pairs(extractor.words, pair_keys)
    expected_rows = [reference.compute_features(left, right) for left, right in pairs]
    assert sorted(expected_rows[0]) == sorted(stage.feature_names)
    matrix = extractor.compute_features(stage, pair_keys)
    for name, actual in zip(stage.feature_names, matrix.T, strict=True):
        expected = np.array([row[name] for row in expected_rows], float)
        assert np.ptp(expected) > 0.01, f"the sample does not exercise {name}"
        np.testing.assert_allclose(actual, expected, atol=1e-4, err_msg=name)


def test_candidates_are_the_top_60_of_three_similarities(blend):
    pair_keys, extractor, reference = blend
    assert set(map(frozenset, list_word_pairs(extractor.words, pair_keys))) == reference.candidates
    assert len(pair_keys) == len(reference.candidates) < math.comb(len(extractor.words), 2)


def test_first_stage_features_match_reference(blend):
    _, extractor, reference = blend
    assert_features_match(extractor, SCHEMA.first_stage, reference)


def test_second_stage_features_match_reference(blend):
    pair_keys, extractor, first_stage_reference = blend
    logits = np.random.default_rng(1).normal(-2, 1.5, (len(pair_keys), 2)).astype(np.float32)
    graph = build_neighbour_graph(extractor.words, extractor.tables, pair_keys, logits)
    pairs = list_word_pairs(extractor.words, pair_keys)
    reference = SecondStageReference(
        dict(zip(pairs, logits.tolist(), strict=True)), first_stage_reference.embeddings["vectors"]
    )
    assert_features_match(extractor.merge_tables(graph), SCHEMA.second_stage, reference)
