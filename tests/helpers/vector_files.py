"""Four words and their vectors, in word2vec's text and binary formats."""

import numpy as np

WORDS = ["医生", "护士", "2008", "河流"]
VECTORS = np.array([[0.5, -1.25, 3], [1e-5, 2, -0.125], [7, 8, 9], [-1.5e3, 0, 0.0625]], np.float32)
TEXT_LINES = [
    f"{word} {' '.join(map(str, vector))}\n" for word, vector in zip(WORDS, VECTORS, strict=True)
]
TEXT_WITHOUT_HEADER = "".join(TEXT_LINES)
TEXT_WITH_HEADER = "4 3\n" + TEXT_WITHOUT_HEADER


def encode_binary_file(words=WORDS, separator=b" ", terminator=b"\n"):
    """Return a binary file of VECTORS, labelled with `words`, which are strings or bytes."""
    encoded_words = [word if isinstance(word, bytes) else word.encode() for word in words]
    rows = [
        word + separator + vector.tobytes() + terminator
        for word, vector in zip(encoded_words, VECTORS, strict=True)
    ]
    return b"4 3\n" + b"".join(rows)
