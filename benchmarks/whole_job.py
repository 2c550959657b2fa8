"""Measure the time and peak memory of start-up, and of a whole run with the default settings."""

import argparse
import os
import tempfile
from pathlib import Path

from measurement import print_measurement

# Arguments: CORPUS. Exits as soon as the first batch has been trained.
FIRST_BATCH_SCRIPT = """
import os, sys, hanvec

class ExitAfterFirstBatch(hanvec.Progress):
    def trained(self, tokens):
        os._exit(0)

hanvec.train(sys.argv[1], progress=ExitAfterFirstBatch())
"""
# Arguments: CORPUS OUTPUT. Prints the total time spent saving checkpoints.
CHECKPOINT_TIMING_SCRIPT = """
import sys, time, hanvec
from hanvec.training.checkpoints import Checkpoints

save_checkpoint = Checkpoints.save
durations = []

def time_checkpoint_save(*arguments):
    start_time = time.perf_counter()
    save_checkpoint(*arguments)
    durations.append(time.perf_counter() - start_time)

Checkpoints.save = time_checkpoint_save
hanvec.train(*sys.argv[1:])
print("seconds:", sum(durations))
"""
HANVEC_COMMAND = ("-m", "hanvec")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", help="raw text, which may be compressed")
    corpus_paths = parser.parse_args().files

    print("| Step | Seconds | Peak MB |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as directory:
        prepared_path = Path(directory, "prepared")
        model_path = Path(directory, "model")
        # With an empty cache, the first run includes the compilation of the kernels.
        os.environ["NUMBA_CACHE_DIR"] = f"{directory}/numba-cache"
        print_measurement("--help", *HANVEC_COMMAND, "--help")
        print_measurement("importing gensim", "-c", "import gensim")
        print_measurement("prepare", *HANVEC_COMMAND, "prepare", *corpus_paths, "-o", prepared_path)
        for ordinal in ("first", "second"):
            label = f"{ordinal} run, to the first training batch"
            print_measurement(label, "-c", FIRST_BATCH_SCRIPT, prepared_path)
        label = "train with the defaults, from raw text"
        print_measurement(label, *HANVEC_COMMAND, "train", *corpus_paths, "-o", model_path)
        print_measurement("similar", *HANVEC_COMMAND, "similar", model_path, "医生", "照", "疒")
        label = "saving all checkpoints of a default run"
        print_measurement(label, "-c", CHECKPOINT_TIMING_SCRIPT, prepared_path, model_path)


if __name__ == "__main__":
    main()
