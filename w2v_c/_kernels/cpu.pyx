"""Asks the CPU what it can run. Built without instruction-set flags, so it imports anywhere."""

cdef extern from "simd.h":
    bint cpu_has_avx2()
    bint cpu_has_avx512()


def instruction_sets():
    """The instruction sets of this CPU that the tiled kernel is written for, widest first."""
    return ["avx512"] * cpu_has_avx512() + ["avx2"] * cpu_has_avx2() + ["baseline"]
