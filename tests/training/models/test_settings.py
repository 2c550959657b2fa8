"""The default values of the training settings."""

from hanvec.training.models.settings import Settings


def test_paper_preset_has_published_values():
    expected_values = {
        "dim": 200,
        "window": 5,
        "negative": 10,
        "sample": 1e-4,
        "min_count": 5,
        "lr": 0.025,
        "epochs": 100,
        "tokens": "han",
        "word_gain": 1,
        "gradient": "divided",
        "readout": "plain",
    }
    settings = Settings.from_preset("paper").resolve_defaults(10**6)
    assert expected_values.items() <= settings.to_dict().items()
    assert settings.label == "JWE+c+p3"
    assert Settings.from_preset("paper", model="cwe").gradient == "undivided"


def test_default_epochs_decrease_with_corpus_size():
    epoch_counts = [
        Settings.from_preset().resolve_defaults(10**exponent).epochs for exponent in range(3, 12)
    ]
    assert epoch_counts == sorted(epoch_counts, reverse=True)
    assert epoch_counts[0] > 10 * epoch_counts[-1] > 0
