"""Published gold sets by name. They are third-party data, downloaded on first use and cached."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from hanvec.core.errors import InputError
from hanvec.core.paths import PathLike
from hanvec.evaluation.gold_files import GoldData, read_gold_file
from hanvec.storage.arrays import compute_checksum

_DATA_DIRECTORY_ENV = "HANVEC_DATA"

_GITHUB_URL = "https://raw.githubusercontent.com"
_CWE_URL = f"{_GITHUB_URL}/Leonard-Xu/CWE/bc55e88a4be9480d585f009e36ce169ec041ae15/data"
_JWE_URL = f"{_GITHUB_URL}/HKUST-KnowComp/JWE/f28b78c1fa594671eef9979eacd2103dba130097/evaluation"
_CA8_URL = (
    f"{_GITHUB_URL}/Embedding/Chinese-Word-Vectors/3096a475f79f218dde7b413dcc6b507d302b7f46"
    "/testsets/CA8"
)
_CILIN_URL = (
    f"{_GITHUB_URL}/One-sixth/HIT-IR-Lab-Tongyici-Cilin-Extended"
    "/905c65a45fc3a23d4bc9c1e5aa919ddaea9b9772/"
    + quote("哈工大社会计算与信息检索研究中心同义词词林扩展版.txt")
)
_COS960_URL = f"{_GITHUB_URL}/thunlp/COS960/037bb9ab0e116f1e1a3ead50d97e971bd277f2df"


class RemoteFile(NamedTuple):
    """The download URL of a gold set, and the expected SHA-256 of its content."""

    url: str
    sha256: str


GOLD_SETS = {
    "wordsim-240": RemoteFile(
        f"{_CWE_URL}/240.txt", "822b25ceba0f6b916355e20a6611704de4b65933898196ee19de95f9c0203483"
    ),
    "wordsim-297": RemoteFile(
        f"{_CWE_URL}/297.txt", "d2e7a4b162e79ef619b0c57c3019adf3d1ae1d12fe3ca11e9a86e4e0df879664"
    ),
    "cos960": RemoteFile(
        f"{_COS960_URL}/COS960_all.txt",
        "54b91c51723dba2cd9fb7ec1f2643230fc58311442b8c5408cb991d2e6a421a7",
    ),
    "analogy-953": RemoteFile(
        f"{_CWE_URL}/analogy.txt",
        "aa90024695f5a82411940804e03ee1512df2a3be0a5aa44da404423ae34d9247",
    ),
    "analogy-1124": RemoteFile(
        f"{_JWE_URL}/analogy.txt",
        "141a58c1e46d9c702734f2c170ef6e6b4c538dac096a32b8bf4cec54fc400c63",
    ),
    "ca8-morphological": RemoteFile(
        f"{_CA8_URL}/morphological.txt",
        "ed47740c28d5ce052f205e7ffff8e28dfefe451fcd39867bbe98ef710cc6bf4f",
    ),
    "ca8-semantic": RemoteFile(
        f"{_CA8_URL}/semantic.txt",
        "aed64568e6350ce08f7b9e4af2bd8aadd7ff0498b812cd94c660638ed8ad1f4a",
    ),
    "cilin": RemoteFile(
        _CILIN_URL, "b5ad2ccfd316b068ba93931c9fbd7635b7dfbe1ff63116dca550d13a8201dbc6"
    ),
}
# The default sets for a model. analogy-1124 is omitted: it is analogy-953 with 171 duplicates.
DEFAULT_SETS = tuple(name for name in GOLD_SETS if name not in ("analogy-1124", "cilin"))
THESAURUS_SETS = ("cilin", "wordsim-297")

NamedGoldSets = list[tuple[str, GoldData]]
"""Each gold set with the name or path that it was requested by."""


def _get_filename(set_name: str) -> str:
    return "cilin-extended.txt" if set_name == "cilin" else f"{set_name}.txt"


def _download_gold_set(set_name: str, data_directory: Path | None) -> Path:
    """Return the file of `set_name` in `data_directory` or the user's cache, fetched if absent."""
    import pooch

    url, sha256 = GOLD_SETS[set_name]
    filename = _get_filename(set_name)
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(
            pooch.retrieve(url, sha256, filename, data_directory or pooch.os_cache("hanvec"))
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot download {set_name} ({type(error).__name__}); save {url} as {filename} "
            f"in a directory, and set {_DATA_DIRECTORY_ENV} to that directory"
        ) from error


def find_gold_file(name_or_path: PathLike) -> PathLike:
    """Return the path of a gold set. An existing file takes precedence over a published set.

    A published set is read from the directory in HANVEC_DATA if it is there, or else downloaded.

    Args:
        name_or_path: A path, or a case-insensitive key of `GOLD_SETS`.

    Raises:
        InputError: If `name_or_path` is neither, the download fails, or the checksum differs.
    """
    set_name = str(name_or_path).lower().replace("cilin-extended", "cilin")
    if os.path.isfile(name_or_path) or set_name not in GOLD_SETS:
        if not os.path.exists(name_or_path):
            raise InputError(
                f"{name_or_path} is neither a file nor a gold set ({', '.join(GOLD_SETS)})"
            )
        return name_or_path
    data_directory = os.environ.get(_DATA_DIRECTORY_ENV)
    if not data_directory:
        return _download_gold_set(set_name, None)
    path = Path(data_directory, _get_filename(set_name))
    if not path.is_file():
        return _download_gold_set(set_name, Path(data_directory))
    if compute_checksum(path) != GOLD_SETS[set_name].sha256:
        raise InputError(
            f"the SHA-256 of {path} differs from the published {set_name}; delete the file to "
            "download the published set, or pass the file's path to use it unverified"
        )
    return path


def read_gold_sets(sets: PathLike | Iterable[PathLike]) -> NamedGoldSets:
    """Read each of `sets`, which is one set name or path, or several.

    Raises InputError if a set cannot be found, downloaded or parsed.
    """
    names = [sets] if isinstance(sets, str | os.PathLike) else sets
    return [(str(name), read_gold_file(find_gold_file(name))) for name in names]
