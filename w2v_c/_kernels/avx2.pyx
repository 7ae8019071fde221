"""The tiled kernel for AVX2 with FMA. Ask `cpu` before importing it."""

include "tiled.pxi"
include "loops.pxi"
include "neighbours.pxi"
include "cosines.pxi"
