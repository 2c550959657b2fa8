"""Install the committed tree into a new virtual environment, then train and query with it."""

import json
import subprocess
import tempfile
import venv
from functools import partial
from pathlib import Path

from hanvec import demo_corpus

REPOSITORY_ROOT = Path(__file__).resolve().parent.parent


def run_program(venv_directory: str, program: str, *arguments: object) -> str:
    """Run `program` from the virtual environment `venv_directory`, and return its stdout.

    The working directory is `venv_directory`, so that no file of the checkout can be used.
    """
    command = [f"{venv_directory}/bin/{program}", *map(str, arguments)]
    return subprocess.check_output(command, cwd=venv_directory, encoding="utf-8")


def main() -> None:
    with tempfile.TemporaryDirectory() as venv_directory:
        venv.create(venv_directory, with_pip=True)
        # pip builds a wheel from a clone, so this also checks the wheel's contents.
        requirement = f"git+{REPOSITORY_ROOT.as_uri()}"
        run_program(venv_directory, "pip", "install", "--quiet", "--no-compile", requirement)

        run_hanvec = partial(run_program, venv_directory, "hanvec")
        run_hanvec("train", demo_corpus(), "-o", "model", "--epochs", 5)
        results = json.loads(run_hanvec("similar", "model", "医生", "照", "疒", "--json"))
        assert [len(result["neighbours"]) for result in results] == [10, 10, 10], results
        # Each of these methods has its own packaged weights.
        for method, word, expected in [("synonym", "照片", "图片"), ("blend", "增加", "增长")]:
            options = ["-o", method, "--vectors", "model", "--method", method]
            run_hanvec("thesaurus", demo_corpus(), *options)
            assert expected in run_hanvec("similar", method, word)
        print("the installed package passed the train, thesaurus and similar checks")


if __name__ == "__main__":
    main()
