"""Properties of the float parser that hold for any numeric string."""

from contextlib import suppress

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from hanvec.formats.float_parser import parse_rows

from helpers.property_testing import PROPERTY_SETTINGS


@settings(PROPERTY_SETTINGS, max_examples=300)
@given(st.text("0123456789+-.eE", min_size=1, max_size=6) | st.floats().map(repr))
def test_parsed_value_matches_python_float(text):
    expected_rows = []
    with suppress(ValueError), np.errstate(over="ignore"):
        value = np.float32(float(text))
        if np.isfinite(value):
            expected_rows = [[value]]
    assert parse_rows(f"词 {text}\n".encode(), 1).vectors.tolist() == expected_rows
