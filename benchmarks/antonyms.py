"""Reading a list of antonyms: two words on each line, separated by any kind of dash."""

import re
from collections import defaultdict

from hanvec.text.reader import read_lines
from hanvec.text.scripts import convert_to_simplified


def read_antonyms(path: str) -> dict[str, set[str]]:
    """Return the antonyms of each word in the file `path`, in simplified script."""
    antonyms = defaultdict(set)
    for _, line in read_lines(path):
        words = re.findall(r"\w+", convert_to_simplified(line))
        if len(words) == 2 and words[0] != words[1]:
            antonyms[words[0]].add(words[1])
            antonyms[words[1]].add(words[0])
    return dict(antonyms)
