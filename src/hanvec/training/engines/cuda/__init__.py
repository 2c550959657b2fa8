"""The CUDA engine, compiled with Triton."""
