"""Compilation with Numba, SIMD intrinsics and matrix primitives."""
