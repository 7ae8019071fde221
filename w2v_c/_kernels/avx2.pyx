"""The tiled kernel for AVX2 with FMA. Ask `cpu` before importing it."""

include "tiled.pxi"
include "loops.pxi"
include "cosines.pxi"
