"""The entry point `export`: synonym selection, argument validation and output protection."""

import gzip
import shutil
from pathlib import Path

import pytest

import hanvec
from hanvec.core.errors import InputError, SettingError, StoreError
from hanvec.synonyms.relations import INTERCHANGEABLE_RELATIONS
from hanvec.synonyms.selection import DEFAULT_THRESHOLD

from helpers.cli import run_cli
from helpers.corpora import FAST_TRAINING_OPTIONS
from helpers.files import read_directory_files
from helpers.search_terms import write_review
from helpers.synonym_files import export_solr_rules


def test_threshold_and_per_word_limit_blend_synonyms(news_thesaurus, tmp_path):
    rules = export_solr_rules(news_thesaurus, tmp_path / "out", threshold=0.6)
    assert len(rules) > 300
    assert max(map(len, rules.values())) == 3
    pairs = [(word, synonym) for word, synonyms in rules.items() for synonym in synonyms]
    assert min(news_thesaurus.similarities(pairs)) > 0.599
    assert all(len(word) > 1 for pair in pairs for word in pair)

    relaxed_rules = export_solr_rules(news_thesaurus, tmp_path / "out", threshold=0.2, per_word=5)
    assert rules.keys() < relaxed_rules.keys()
    assert max(map(len, relaxed_rules.values())) == 5


def test_synonym_method_exports_only_probable_synonyms(synonym_thesaurus, tmp_path):
    rules = export_solr_rules(synonym_thesaurus, tmp_path / "out", keep_signs=True)
    pairs = [(word, synonym) for word, synonyms in rules.items() for synonym in synonyms]
    assert len(pairs) > 50
    assert min(synonym_thesaurus.similarities(pairs)) > DEFAULT_THRESHOLD - 1e-3
    assert set(synonym_thesaurus.find_relations(pairs)) <= INTERCHANGEABLE_RELATIONS
    for name in ("美国", "日本", "法国", "北京", "上海"):
        assert set(rules.get(name, [])) <= {f"{name}市"}


@pytest.mark.parametrize(("format", "entries_per_pair"), [("solr", 2), ("tsv", 1)])
def test_other_sources_export_only_accepted_pairs(
    model, thesaurus_path, news_thesaurus, tmp_path, format, entries_per_pair
):
    (tmp_path / "review").write_text("大夫 医生 accept\n", "utf-8")
    shutil.unpack_archive(Path(__file__).parents[1] / "formats/1.zip", tmp_path / "released")
    released_thesaurus_path = tmp_path / "released/thesaurus"
    for source in (model, thesaurus_path, news_thesaurus):
        with pytest.raises(InputError, match=r"no accepted pairs.*method synonym.*--threshold"):
            hanvec.export(source, tmp_path / "out", format=format)
    for source in (model, thesaurus_path, news_thesaurus, released_thesaurus_path):
        options = {"format": format, "review": tmp_path / "review", "keep_signs": True}
        options["spellings"] = "stored"
        assert hanvec.export(source, tmp_path / "out", **options) == entries_per_pair
        (tmp_path / "out").unlink()
        assert hanvec.export(source, tmp_path / "out", threshold=0, **options) > 10
        (tmp_path / "out").unlink()


def test_word_list_and_review_determine_the_rules(thesaurus_path, tmp_path):
    (tmp_path / "review").write_text("医生 医院 reject\n大夫 医生 accept\n", "utf-8")
    (tmp_path / "words").write_text("醫生\n大夫\n火星\n", "gb18030")
    options = {"review": tmp_path / "review", "words": tmp_path / "words", "threshold": 0}
    message = "1 of the listed words are not in the thesaurus, such as 火星"
    with pytest.warns(UserWarning, match=message):
        rules = export_solr_rules(thesaurus_path, tmp_path / "out", per_word=2, **options)
    assert list(rules) == ["医生", "大夫"]
    assert rules["大夫"] == ["医生"]
    assert len(rules["医生"]) == 2
    assert rules["医生"][0] == "大夫"
    assert "医院" not in rules["医生"]


def test_warnings_are_attributed_to_the_caller(model, tmp_path):
    (tmp_path / "review").write_text("医生 C++ accept\n医生 大夫 accept\n", "utf-8")
    with pytest.warns(UserWarning, match="not in the model|omitted 1 terms") as warning_records:
        hanvec.export(
            model,
            tmp_path / "out",
            format="solr",
            words=["医生", "火星"],
            review=tmp_path / "review",
        )
    assert [record.filename for record in warning_records] == [__file__] * 2


@pytest.mark.parametrize(
    ("options", "error_type"),
    [
        ({"format": "word2vec"}, SettingError),
        ({"per_word": 0}, SettingError),
        ({"threshold": 50}, InputError),
        ({"words": []}, InputError),
        ({"review": "out"}, StoreError),
        ({"words": "out", "threshold": 0}, StoreError),
        ({"format": "elasticsearch", "threshold": 0}, StoreError),
        ({"accepted_only": True}, InputError),
        ({"accepted_only": True, "threshold": 0}, SettingError),
        ({"weights": "weights.json"}, SettingError),
        ({"format": "solr-weighted"}, InputError),
        ({"analyzer": "jieba"}, SettingError),
        ({"analyzer": "ik", "keep_signs": True}, SettingError),
        ({"analyzer": "ik", "format": "solr-schema"}, SettingError),
        ({"analyzer": "smartcn", "format": "solr-weighted"}, SettingError),
    ],
)
def test_failed_export_preserves_existing_output(
    thesaurus_path, tmp_path, monkeypatch, options, error_type
):
    monkeypatch.chdir(tmp_path)
    Path("out").write_text("original")
    with pytest.raises(error_type):
        hanvec.export(thesaurus_path, "out", **options)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["original"]


def test_untrained_kind_raises_setting_error(sentences, tmp_path):
    model = hanvec.train(sentences, parts="none", **FAST_TRAINING_OPTIONS)
    with pytest.raises(SettingError, match="without component vectors"):
        hanvec.export(model, tmp_path / "vectors", kind="component")


def test_invalid_output_path_raises_store_error_and_preserves_the_model(model_path, tmp_path):
    original_files = read_directory_files(model_path)
    for output in (model_path, model_path / "manifest.json", tmp_path / "missing/vectors"):
        with pytest.raises(StoreError, match="cannot write"):
            hanvec.export(model_path, output)
    assert read_directory_files(model_path) == original_files


def test_synonym_option_is_refused_for_a_vector_format(model, tmp_path):
    with pytest.raises(SettingError, match="analyzer applies only to synonym formats"):
        hanvec.export(model, tmp_path / "vectors", analyzer="ik")


@pytest.mark.parametrize("format", ["solr", "solr-weighted"])
def test_accepted_only_exports_nothing_unreviewed(synonym_thesaurus, tmp_path, format):
    review_path = write_review(tmp_path / "review", [("大夫", "郎中")])
    options = {"analyzer": "whitespace", "review": review_path, "accepted_only": True}
    hanvec.export(synonym_thesaurus, tmp_path / "out", format=format, **options)
    assert (tmp_path / "out").read_text("utf-8") == "大夫 => 大夫, 郎中\n郎中 => 郎中, 大夫\n"


def test_warning_names_every_omitted_accepted_term(thesaurus_path, tmp_path):
    terms = [f"{letter}++" for letter in "BCDEFGHIJKLMNOP"]
    review_path = write_review(tmp_path / "review", [("医生", term) for term in terms])
    with pytest.raises(InputError, match="no rule is left to write; omitted 15 terms"):
        hanvec.export(thesaurus_path, tmp_path / "out", review=review_path)
    with pytest.warns(UserWarning, match="--analyzer") as warning_records:
        hanvec.export(thesaurus_path, tmp_path / "out", review=review_path, threshold=0)
    assert ", ".join(terms) in str(warning_records[0].message)


def test_single_latin_letters_are_omitted_like_single_characters(sentences, tmp_path):
    lines = [[word, "患者", "治疗"] for word in ("B", "c", "药", "CT", "药物")] * 30
    thesaurus = hanvec.thesaurus([*sentences, *lines], method="lin", min_count=1)
    assert "B" in thesaurus
    rules = export_solr_rules(thesaurus, tmp_path / "out", threshold=0, per_word=10)
    assert "CT" in rules["药物"]
    assert min(len(term) for word in rules for term in (word, *rules[word])) == 2


@pytest.mark.parametrize("format", ["solr", "tsv", "meilisearch", "typesense", "word2vec"])
def test_suffix_compresses_every_file_format(model, tmp_path, format):
    options = {} if format == "word2vec" else {"threshold": 0}
    for filename in ("out", "out.gz"):
        hanvec.export(model, tmp_path / filename, format=format, **options)
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()) == (tmp_path / "out").read_bytes()


@pytest.mark.parametrize(
    ("format", "output", "filename"),
    [("solr", "a", "a"), ("word2vec", "a", "a"), ("projector", ".", "metadata.tsv")],
)
def test_verdicts_and_linked_inputs_are_not_overwritten(model, tmp_path, format, output, filename):
    options = {"format": format, "threshold": 0 if format == "solr" else None}
    path = write_review(tmp_path / filename, [("医生", "大夫")])
    with pytest.raises(StoreError, match="holds verdicts"):
        hanvec.export(model, tmp_path / output, **options)
    path.write_text("医生\n", "utf-8")
    (tmp_path / "link").symlink_to(path)
    with pytest.raises(StoreError, match="output and words are the same file"):
        hanvec.export(model, tmp_path / output, words=tmp_path / "link", **options)
    assert path.read_text("utf-8") == "医生\n"


def test_directory_export_replaces_only_an_earlier_export(thesaurus_path, tmp_path):
    options = {"format": "elasticsearch", "threshold": 0}
    (tmp_path / "synonyms.txt").write_text("a, b")
    with pytest.raises(StoreError, match=r"contains synonyms\.txt, and is not an earlier export"):
        hanvec.export(thesaurus_path, tmp_path, **options)
    assert read_directory_files(tmp_path) == {"synonyms.txt": b"a, b"}

    directory = tmp_path / "search"
    hanvec.export(thesaurus_path, directory, analyzer="ik", **options)
    (directory / "notes.txt").touch()
    filenames = read_directory_files(directory).keys()
    hanvec.export(thesaurus_path, directory, **options)
    assert read_directory_files(directory).keys() == filenames - {"ik.dic"}
    with pytest.raises(StoreError, match="output and review are the same file"):
        hanvec.export(thesaurus_path, directory, review=directory / "synonyms.txt", **options)


def test_current_directory_as_output_gives_a_one_line_error(thesaurus_path, tmp_path):
    result = run_cli("export", thesaurus_path, "-o", ".", cwd=tmp_path)
    assert result.returncode == 1
    assert result.stderr == "error: cannot write .: it is a directory, and the format is one file\n"
