"""The NTT kernel generator. docs/ntt.md follows a kernel through its modules."""

from pqcore.codegen.ntt.kernels import library_sources, ntt_kernels

__all__ = ["library_sources", "ntt_kernels"]
