"""Building, storing and querying a thesaurus."""

import pickle
import re
from importlib import import_module

import pytest

import hanvec
from hanvec.core.errors import InputError, SettingError, StoreError, UnknownWordError
from hanvec.storage.reader import Artifact
from hanvec.storage.writer import lock_output_directory

from helpers.cli import run_cli, run_cli_json
from helpers.corpora import TOPICS
from helpers.files import read_directory_files


@pytest.fixture(scope="module")
def thesaurus(thesaurus_path):
    return hanvec.load(thesaurus_path)


def test_pairs_outside_the_neighbour_lists_have_scores(corpus_file, thesaurus):
    top_1_thesaurus = hanvec.thesaurus(corpus_file, method="char-radical", top=1)
    assert len(top_1_thesaurus.most_similar("医生")) == 1
    assert top_1_thesaurus.similarity("医生", "护士") == thesaurus.similarity("醫生", "護士") > 0
    assert top_1_thesaurus.similarities([("医生", "火星")]) == [None]
    with pytest.raises(UnknownWordError, match=r"火星.* 5 times or more"):
        top_1_thesaurus.similarity("医生", "火星")


def test_pickled_thesaurus_saves_identical_files(thesaurus, thesaurus_path, tmp_path):
    pickle.loads(pickle.dumps(thesaurus)).save(tmp_path / "copy")
    assert read_directory_files(tmp_path / "copy") == read_directory_files(thesaurus_path)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("classes", "has shape (39,); expected (40,)"),
        ("counts", "has shape (39,); expected (40,)"),
        ("neighbours", "has shape (39, 50); expected (40, any)"),
        ("scores", "has shape (39, 50); expected (40, 50)"),
        ("context_offsets", "has shape (40,); expected (41,)"),
    ],
)
def test_truncated_array_error_names_the_array_and_both_sizes(thesaurus, tmp_path, name, message):
    arrays = thesaurus.artifact.arrays
    with lock_output_directory(tmp_path, "thesaurus") as writer:
        writer.write(Artifact(thesaurus.artifact.metadata, arrays | {name: arrays[name][1:]}))
    with pytest.raises(StoreError, match=re.escape(f"array '{name}' {message}")):
        hanvec.load(tmp_path)


def test_explanation_lists_shared_contexts_characters_and_radicals(thesaurus):
    explanation = thesaurus.explain("河流", "江水", contexts=3)
    assert explanation.characters == []
    assert explanation.radicals == ["氵"]
    assert len(explanation.contexts) == 3
    pmi_values = [context.information for context in explanation.contexts]
    assert pmi_values == sorted(pmi_values, reverse=True) and pmi_values[-1] > 0
    assert any(word in explanation.contexts[0].context for word in TOPICS["water"])
    assert thesaurus.explain("医生", "医院").characters == ["医"]


@pytest.mark.parametrize(
    ("options", "error_type", "message"),
    [
        ({"min_count": 10_000}, InputError, "only 0 Chinese words.*lower the minimum count"),
        ({"top": 0}, SettingError, "top must be"),
        ({"method": "lin", "char_weight": 2}, SettingError, "char_weight requires.*method is lin"),
        ({"method": "lin", "vectors": "model"}, SettingError, "vectors requires method blend"),
        ({"contexts": "window", "preset": "paper"}, SettingError, "requires dependency contexts"),
        ({"fit_weights": "cilin"}, SettingError, "requires method char or char-radical"),
        ({"method": "lin", "prior": "default"}, SettingError, "prior=default requires method"),
        ({"windows": 3}, SettingError, "not a setting"),
    ],
)
def test_invalid_settings_create_no_output(corpus_file, tmp_path, options, error_type, message):
    with pytest.raises(error_type, match=message):
        hanvec.thesaurus(corpus_file, tmp_path / "output", **options)
    assert not list(tmp_path.iterdir())


def test_small_vocabulary_raises_the_same_error_before_parsing(monkeypatch):
    monkeypatch.setattr(
        import_module("hanvec.api.thesaurus"),
        "load_or_parse_corpus",
        lambda *_: pytest.fail("the corpus was parsed"),
    )
    lines = [[*TOPICS["water"][:9], "river", "12"]] * 5 + [TOPICS["money"]]
    for contexts in ("window", "dependency"):
        with pytest.raises(InputError, match="only 9 Chinese words occur at least min_count=5"):
            hanvec.thesaurus(lines, method="lin", contexts=contexts)


def test_cli_matches_python_api(corpus_file, thesaurus_path, thesaurus, model_path, tmp_path):
    output = tmp_path / "thesaurus"
    build_result = run_cli_json("thesaurus", corpus_file, "-o", output, "--method", "char-radical")
    assert build_result == thesaurus.info()
    assert read_directory_files(output) == read_directory_files(thesaurus_path)
    assert run_cli_json("info", output) == thesaurus.info()
    similarity_result = run_cli_json("similarity", output, "医生", "护士")
    assert similarity_result["score"] == thesaurus.similarity("医生", "护士")
    (similar_result,) = run_cli_json("similar", output, "医生", "--explain")
    neighbours = similar_result["neighbours"]
    assert [(item["word"], item["score"]) for item in neighbours] == thesaurus.most_similar("医生")
    assert neighbours[0]["why"]["characters"] == ["医"]
    assert "characters 医" in run_cli("similar", output, "医生", "--explain").stdout
    for arguments in [("similar", model_path, "医生", "--explain"), ("analogy", output, *"一二三")]:
        process = run_cli(*arguments)
        assert process.returncode == 1
        assert "thesaurus" in process.stderr and process.stderr.count("\n") == 1
