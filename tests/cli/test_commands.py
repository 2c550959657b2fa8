"""The output of each command, run as a subprocess."""

import hanvec

from helpers.cli import run_cli, run_cli_json
from helpers.corpora import FAST_TRAINING_OPTIONS
from helpers.files import read_directory_files

FAST_TRAINING_ARGUMENTS = [f"--{name}={value}" for name, value in FAST_TRAINING_OPTIONS.items()]
SCORED_PAIRS = "医生 护士 9\n足球 篮球 8\n河流 银行 1\n医药 裁判 2\n"


def convert_to_records(neighbours):
    return [neighbour._asdict() for neighbour in neighbours]


def test_train_reports_on_stderr_and_matches_the_python_api(corpus_file, model_path, tmp_path):
    text = corpus_file.read_text("utf-8")
    result = run_cli("train", "-", "-o", tmp_path / "model", *FAST_TRAINING_ARGUMENTS, input=text)
    assert (result.returncode, result.stdout) == (0, "")
    for expected in ("raw text", "40 words", "MB of memory", "epoch 8/8  loss", "tokens/s"):
        assert expected in result.stderr
    assert read_directory_files(tmp_path / "model") == read_directory_files(model_path)


def test_prepared_corpus_trains_the_same_model(corpus_file, model_path, tmp_path):
    prepared_path = tmp_path / "prepared"
    corpus_info = run_cli_json("prepare", corpus_file, "-o", prepared_path)
    assert run_cli_json("info", prepared_path) == corpus_info
    model_info = run_cli_json(
        "train", prepared_path, "-o", tmp_path / "model", *FAST_TRAINING_ARGUMENTS
    )
    assert model_info == run_cli_json("info", model_path)
    assert read_directory_files(tmp_path / "model") == read_directory_files(model_path)


def test_info_prints_the_training_history(model_path):
    assert "last loss" in run_cli("info", model_path).stdout


def test_similar_resolves_the_kind_of_each_query(model, model_path):
    results = run_cli_json("similar", model_path, "医生", "河", "疒", "医药", "-n", 3)
    assert [result["taken_as"] for result in results] == ["word", "char", "component", "composed"]
    assert results[0]["neighbours"] == convert_to_records(model.most_similar("医生", topn=3))


def test_similar_labels_a_composed_query(model, model_path):
    heading, *rows = run_cli("similar", model_path, "医药", "--kind", "char").stdout.splitlines()
    assert "composed" in heading
    expected_characters = [character for character, _ in model.most_similar("医药", kind="char")]
    assert [row.split()[0] for row in rows] == expected_characters


def test_similarity_scores_two_words_or_a_file_of_pairs(model, model_path, tmp_path):
    expected_score = model.similarity("医生", "医药")
    assert run_cli("similarity", model_path, "医生", "医药").stdout == f"{expected_score:.3f}\n"
    pairs_path = tmp_path / "pairs"
    pairs_path.write_text("word_a,word_b\n医生,医药\nxyz,医生\n", "utf-8")
    assert run_cli_json("similarity", model_path, "--pairs", pairs_path) == [
        {"words": ["医生", "医药"], "score": expected_score, "composed": ["医药"]},
        {"words": ["xyz", "医生"], "score": None, "composed": []},
    ]


def test_analogy_matches_the_python_api(model, model_path):
    result = run_cli_json("analogy", model_path, "医生", "医院", "教练")
    assert result["neighbours"] == convert_to_records(model.analogy("医生", "医院", "教练", 5))


def test_char_lists_components_and_radicals():
    assert set("灬日刀口") <= set(run_cli("char", "照").stdout.split())
    assert [character["radical"] for character in run_cli_json("char", "河病")] == ["氵", "疒"]


def test_evaluate_reports_pairs_and_analogies(model_path, tmp_path):
    pairs_path = tmp_path / "pairs"
    pairs_path.write_text(SCORED_PAIRS, "utf-8")
    analogies_path = tmp_path / "analogies"
    analogies_path.write_text(": work\n医生 医院 教练 球队\n", "utf-8")
    stdout = run_cli("evaluate", model_path, pairs_path, analogies_path).stdout
    for expected in ("3/4", "4/4", "overlap", "work"):
        assert expected in stdout
    results = run_cli_json("evaluate", model_path, pairs_path, analogies_path)
    assert [result["task"] for result in results] == ["similarity", "analogy"]


def test_export_writes_word2vec_text_by_default(model_path, tmp_path):
    run_cli("export", model_path, "-o", tmp_path / "vectors")
    assert (tmp_path / "vectors").read_text("utf-8").startswith("40 24\n")


def test_compare_reports_ten_models(corpus_file, tmp_path):
    pairs_path = tmp_path / "pairs"
    pairs_path.write_text(SCORED_PAIRS, "utf-8")
    comparison = run_cli_json(
        "compare",
        corpus_file,
        "-o",
        tmp_path / "output",
        "--set",
        pairs_path,
        *FAST_TRAINING_ARGUMENTS,
    )
    assert len(comparison["rows"]) == 10


def test_demo_lists_related_words_and_synonyms(tmp_path):
    output_options = ["-o", tmp_path / "model", "--thesaurus", tmp_path / "thesaurus"]
    neighbours_by_title = run_cli_json("demo", "--epochs", 3, *output_options)
    assert "足球赛" in neighbours_by_title["words near the word 足球"]
    assert neighbours_by_title["synonyms of 印尼"] == ["印度尼西亚"]
    assert hanvec.load(tmp_path / "model").settings["epochs"] == 3
    assert "印尼" in hanvec.load(tmp_path / "thesaurus")
