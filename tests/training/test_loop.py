"""The lifetime of a run's large objects. tests/api/test_train.py tests its results."""

import weakref

import hanvec
from hanvec.training import loop
from hanvec.training.engines.cpu.engine import CpuEngine
from hanvec.training.models.plan import Plan
from hanvec.training.sampling.base import SamplingDistribution

from helpers.corpora import FAST_TRAINING_OPTIONS


def test_engine_sampler_and_plan_are_freed_before_peak_memory(sentences, monkeypatch):
    references = {}
    live_types_by_function = {}

    def track_instances(tracked_type):
        initialise = tracked_type.__init__

        def initialise_and_track(self, *arguments, **keywords):
            initialise(self, *arguments, **keywords)
            references[tracked_type] = weakref.ref(self)

        monkeypatch.setattr(tracked_type, "__init__", initialise_and_track)

    def record_live_types(owner, function_name):
        function = getattr(owner, function_name)

        def record_and_call(*arguments, **keywords):
            live_types_by_function[function_name] = {
                tracked_type for tracked_type, reference in references.items() if reference()
            }
            return function(*arguments, **keywords)

        monkeypatch.setattr(owner, function_name, record_and_call)

    # Numba's first compilation leaves reference cycles that hold its callers' frames.
    hanvec.train(sentences, **FAST_TRAINING_OPTIONS)
    for tracked_type in (CpuEngine, SamplingDistribution, Plan):
        track_instances(tracked_type)
    record_live_types(loop, "compute_plain_vectors")
    record_live_types(loop, "compute_readout")
    record_live_types(hanvec.Model, "from_vectors")
    hanvec.train(sentences, **FAST_TRAINING_OPTIONS)
    assert len(references) == 3
    assert live_types_by_function == {
        "compute_plain_vectors": {Plan},
        "compute_readout": set(),
        "from_vectors": set(),
    }
