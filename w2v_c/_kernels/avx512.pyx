"""The tiled kernel for AVX-512. Ask `cpu` before importing it."""

include "tiled.pxi"
include "loops.pxi"
include "neighbours.pxi"
include "cosines.pxi"
