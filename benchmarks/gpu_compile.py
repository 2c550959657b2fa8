"""Compile the CUDA training kernel and report its resource usage. This needs no GPU."""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import triton
from triton.backends.compiler import GPUTarget

import hanvec
from hanvec.training.engines.base import Batch
from hanvec.training.engines.cuda.arrays import BatchEntries, DeviceBatch, DeviceModel
from hanvec.training.engines.cuda.engine import COMPILER_OPTIONS, build_plan_arrays
from hanvec.training.engines.cuda.kernel import train_batch
from hanvec.training.engines.cuda.kernel_config import KernelConfig, get_max_block_size
from hanvec.training.models.architectures import build_plan
from hanvec.training.models.settings import Settings
from hanvec.training.models.user_tables import UserTables
from hanvec.training.models.vocabulary import Vocabulary, WordVocabulary

# The kernel depends on the structure of the model's `Plan`, and not on the vocabulary.
PLACEHOLDER_WORDS = ["照片", "河流"]
POINTER_TYPE_BY_DTYPE = {"int8": "*i8", "int32": "*i32", "float32": "*fp32"}
WARP_SIZE = 32


def compile_kernel(settings: Settings, compute_capability: int) -> triton.compiler.CompiledKernel:
    """Compile the kernel for `settings` and the largest block size."""
    corpus = hanvec.prepare([PLACEHOLDER_WORDS] * settings.min_count)
    words = WordVocabulary.from_corpus(corpus, settings)
    vocabulary = Vocabulary.from_words(
        words, corpus.rules.normalisation, settings, UserTables({}, [])
    )
    plan = build_plan(vocabulary, settings)
    block_size = get_max_block_size(plan, settings.share_negatives, settings.negative)
    empty_arrays = [np.zeros(0, np.int32)] * 4
    negative_ids = np.zeros((0, settings.negative), np.int32)
    batch = Batch(*empty_arrays, negative_ids, settings.share_negatives, block_size)

    plan_types = {
        name: POINTER_TYPE_BY_DTYPE[array.dtype.name]
        for name, array in build_plan_arrays(plan).items()
    }
    pointer_types = {
        "model": DeviceModel(*["*fp32"] * 4, **plan_types),
        "batch": DeviceBatch(*["*i32"] * len(DeviceBatch._fields)),
        "entries": BatchEntries("*i32", "*i32", "*fp32", "*i32"),
    }
    signature = pointer_types | {"learning_rate": "fp32", "results": "*fp32", "config": "constexpr"}
    # A launch tells the compiler that the pointers are aligned, which enables 16-byte accesses.
    alignments = {
        (argument_index, field_index): [["tt.divisibility", 16]]
        for argument_index, fields in enumerate(pointer_types.values())
        for field_index in range(len(fields))
    }
    constants = {"config": KernelConfig.from_plan(plan, settings.dim, batch)}
    source = triton.compiler.ASTSource(train_batch, signature, constants, alignments)
    target = GPUTarget("cuda", compute_capability, WARP_SIZE)
    return triton.compile(source, target, COMPILER_OPTIONS)


def print_report(kernel: triton.compiler.CompiledKernel) -> None:
    with tempfile.TemporaryDirectory() as temporary_directory:
        cubin_path = Path(temporary_directory, "kernel.cubin")
        cubin_path.write_bytes(kernel.asm["cubin"])
        command = [triton.knobs.nvidia.cuobjdump.path, "-res-usage", cubin_path]
        usage = dict(re.findall(r"(\w+):(\d+)", subprocess.check_output(command, text=True)))
    print(f"- Registers per thread: {usage['REG']}")
    print(f"- Spilled bytes per thread: {usage['STACK']}")
    print(f"- Shared memory bytes per program: {kernel.metadata.shared}")
    print(f"- Tensor core instructions: {len(re.findall(r'mma[._]a?sync', kernel.asm['ptx']))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset")
    parser.add_argument("--model")
    parser.add_argument("--dim", type=int)
    parser.add_argument("--capability", type=int, default=90, help="80 for an A100; 90 for an H100")
    args = parser.parse_args()
    settings = Settings.from_preset(args.preset, model=args.model, dim=args.dim)
    print_report(compile_kernel(settings, args.capability))


if __name__ == "__main__":
    main()
