"""The compiler that generates and schedules the library's assembly kernels."""
