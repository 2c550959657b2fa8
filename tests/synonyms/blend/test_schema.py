"""Released feature schemas must never change, because stored classifiers depend on them."""

from pathlib import Path

import pytest

from hanvec.synonyms.blend.classifier import load_packaged_weights
from hanvec.synonyms.blend.schema import LATEST_SCHEMA, SCHEMAS, get_schema


@pytest.mark.parametrize("version", range(1, LATEST_SCHEMA.version + 1))
def test_feature_names_and_order_are_pinned(version):
    schema = SCHEMAS[version]
    lines = [
        f"{stage.name} {name}"
        for stage in (schema.first_stage, schema.second_stage)
        for name in stage.feature_names
    ]
    assert lines == Path(__file__).with_name(f"schema_{version}.txt").read_text().splitlines()
    assert len(set(lines)) == len(lines)


def test_weights_without_a_recorded_version_have_version_1():
    assert get_schema({}).version == 1


def test_packaged_weights_have_the_latest_schema():
    assert get_schema(load_packaged_weights()) is LATEST_SCHEMA
