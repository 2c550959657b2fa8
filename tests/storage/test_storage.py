"""Atomic saving, corruption checks and format compatibility of local artifacts."""

import json
import resource
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hanvec
from hanvec.core.errors import StoreError
from hanvec.storage.reader import FORMAT_VERSION, Artifact
from hanvec.storage.writer import lock_output_directory

from helpers.cli import run_cli
from helpers.corpora import FAST_TRAINING_OPTIONS
from helpers.files import read_directory_files


def extract_format_archive(version, parent_directory):
    """Extract a small corpus, model and thesaurus in format `version`, and their query results."""
    directory = parent_directory / "released"
    shutil.unpack_archive(Path(__file__).parents[1] / f"formats/{version}.zip", directory)
    return directory


def find_array_file(directory, array_name):
    (array_path,) = directory.glob(f"{array_name}-*.npy")
    return array_path


@pytest.fixture
def model_directory(model_path, tmp_path):
    """A copy of the shared model, which a test may modify."""
    return Path(shutil.copytree(model_path, tmp_path / "model"))


@pytest.fixture(scope="module")
def replacement_model(sentences):
    """A model whose seed differs from that of the shared model."""
    return hanvec.train(sentences, **FAST_TRAINING_OPTIONS | {"seed": 9})


def test_saved_model_loads_unchanged_and_read_only(replacement_model, tmp_path):
    replacement_model.save(tmp_path / "nested/model")
    loaded_model = hanvec.load(tmp_path / "nested/model")
    assert loaded_model.info() == replacement_model.info()
    assert loaded_model.most_similar("医药") == replacement_model.most_similar("医药")
    assert not loaded_model.vectors.flags.writeable


def test_save_replaces_the_model_and_preserves_user_files_and_open_models(
    model_directory, replacement_model
):
    (model_directory / "notes.txt").write_text("user data")
    open_model = hanvec.load(model_directory)
    original_vectors = np.array(open_model.vectors)
    file_count = len(read_directory_files(model_directory))
    replacement_model.save(model_directory)
    np.testing.assert_array_equal(hanvec.load(model_directory).vectors, replacement_model.vectors)
    np.testing.assert_array_equal(open_model.vectors, original_vectors)
    assert len(read_directory_files(model_directory)) == file_count
    assert (model_directory / "notes.txt").read_text() == "user data"


def test_save_interrupted_at_any_rename_preserves_the_previous_model(
    model_directory, replacement_model, monkeypatch, tmp_path
):
    expected_files = read_directory_files(model_directory)
    replacement_model.save(tmp_path / "new")
    new_filenames = read_directory_files(tmp_path / "new").keys() - expected_files.keys()
    original_replace = Path.replace
    remaining_rename_count = 0

    def replace_or_interrupt(path, target):
        nonlocal remaining_rename_count
        assert hanvec.info(model_directory)["settings"]["seed"] == 1
        if remaining_rename_count == 0:
            raise KeyboardInterrupt
        remaining_rename_count -= 1
        return original_replace(path, target)

    monkeypatch.setattr(Path, "replace", replace_or_interrupt)
    # A save renames each new array file, and then the manifest.
    for successful_rename_count in range(len(new_filenames) + 1):
        remaining_rename_count = successful_rename_count
        with pytest.raises(KeyboardInterrupt):
            replacement_model.save(model_directory)
        assert read_directory_files(model_directory) == expected_files


def test_full_disk_preserves_the_previous_model(model_directory, corpus_file):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    expected_files = read_directory_files(model_directory)
    process = run_cli(
        "train", corpus_file, "-o", model_directory, "--epochs", 1, preexec_fn=limit_file_size
    )
    assert process.returncode == 1
    assert process.stderr.splitlines()[-1].startswith(f"error: cannot write {model_directory}")
    assert read_directory_files(model_directory) == expected_files


def test_paths_that_are_not_models_are_not_overwritten(replacement_model, tmp_path, corpus_file):
    (tmp_path / "file").write_text("user data")
    hanvec.prepare(corpus_file, tmp_path / "prepared")
    for path in (tmp_path, tmp_path / "file", tmp_path / "prepared"):
        with pytest.raises(StoreError, match="already exists and is not a hanvec model"):
            replacement_model.save(path)
    with pytest.raises(StoreError, match="cannot write"):
        replacement_model.save(tmp_path / "file/model")
    assert (tmp_path / "file").read_text() == "user data"


def test_locked_output_directory_is_rejected(model_directory, corpus_file):
    with lock_output_directory(model_directory, "model"):
        process = run_cli("train", corpus_file, "-o", model_directory)
    assert process.returncode == 1
    assert process.stderr.count("another run is writing") == 1


@pytest.mark.parametrize("corruption", ["truncated", "replaced", "missing", "bit flip"])
def test_corrupt_array_file_raises_store_error(model_directory, corruption):
    array_path = find_array_file(model_directory, "vectors")
    content = array_path.read_bytes()
    corrupt_contents = {
        "truncated": content[:-4],
        "replaced": find_array_file(model_directory, "inputs").read_bytes(),
        "bit flip": content[:-1] + bytes([content[-1] ^ 1]),
    }
    if corruption == "missing":
        array_path.unlink()
    else:
        array_path.write_bytes(corrupt_contents[corruption])
    with pytest.raises(StoreError, match="is damaged"):
        hanvec.load(model_directory)


def test_out_of_bounds_token_ids_raise_store_error(corpus_file, tmp_path):
    corpus = hanvec.prepare(corpus_file)
    replace(corpus, ids=np.append(np.int32(10**9), corpus.ids)).save(tmp_path / "corpus")
    with pytest.raises(StoreError, match="damaged"):
        hanvec.train(tmp_path / "corpus")


@pytest.mark.parametrize(
    "array_name", ["context_columns", "context_offsets", "neighbours", "blend_ends", "blend_inputs"]
)
def test_out_of_bounds_thesaurus_indices_raise_store_error(tmp_path, array_name):
    artifact = hanvec.load(extract_format_archive(1, tmp_path) / "thesaurus").artifact
    array = artifact.arrays[array_name]
    # `blend_inputs` contains no indices, but is indexed by word id: it is made one row too short.
    corrupt_array = array[1:] if array_name == "blend_inputs" else array + array.dtype.type(10**6)
    with lock_output_directory(tmp_path / "corrupt", "thesaurus") as writer:
        writer.write(Artifact(artifact.metadata, artifact.arrays | {array_name: corrupt_array}))
    with pytest.raises(StoreError, match="damaged"):
        hanvec.load(tmp_path / "corrupt").similarity("医生", "护士")


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_format_version_loads_with_unchanged_results(version, sentences, tmp_path):
    directory = extract_format_archive(version, tmp_path)
    expected = json.loads((directory / "answers.json").read_bytes())
    for kind in ("model", "thesaurus"):
        assert hanvec.info(directory / kind)["kind"] == kind
        source = hanvec.load(directory / kind)
        assert dict(source.most_similar("医生", topn=3)) == pytest.approx(expected[kind]["医生"])
        assert source.similarity("河流", "湖泊") == pytest.approx(expected[kind]["pair"], rel=1e-3)
    model = hanvec.train(sentences, from_model=directory / "model", epochs=2)
    continued_word_count, corpus_word_count = {1: (40, 20), 2: (62, 62)}[version]
    assert len(model) == continued_word_count
    assert model.rules.dictionary.terms == ("手术",)
    assert len(hanvec.train(directory / "corpus", min_count=1, epochs=1)) == corpus_word_count


def test_stored_model_with_a_prior_loads_with_unchanged_results(tmp_path):
    directory = extract_format_archive("2-prior", tmp_path)
    model = hanvec.load(directory / "model")
    for query, expected in json.loads((directory / "answers.json").read_bytes()).items():
        assert dict(model.most_similar(query, topn=3)) == pytest.approx(expected, rel=1e-4)
    assert model.training_data.count_vectors.shape == model.vectors.shape


def test_each_format_version_keeps_its_own_token_rules(sentences, tmp_path):
    update = [*map("，".join, sentences), *["HPV<br>HPV<br>hpv<br>，伊曲康唑，的"] * 9]
    new_words = {}
    for version in (1, 2):
        directory = extract_format_archive(version, tmp_path / str(version))
        model = hanvec.train(update, from_model=directory / "model", epochs=1)
        new_words[version] = {"HPV", "hpv", "br", "的"}.intersection(model.words)
    assert new_words == {1: {"HPV", "hpv", "br", "的"}, 2: {"HPV"}}
    for rules in (model.rules, hanvec.Corpus.load(directory / "corpus").rules):
        assert "伊曲康唑" in rules.discovered_terms
        assert rules.dictionary.split_words == ("篮球赛",)


def test_newer_format_version_raises_store_error(model_directory):
    manifest_path = model_directory / "manifest.json"
    manifest = json.loads(manifest_path.read_bytes())
    manifest_path.write_text(json.dumps(manifest | {"version": FORMAT_VERSION + 1}))
    with pytest.raises(StoreError, match="upgrade hanvec"):
        hanvec.load(model_directory)
