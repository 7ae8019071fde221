"""The tiled kernel for SSE2 or NEON."""

include "tiled.pxi"
include "loops.pxi"
include "neighbours.pxi"
include "cosines.pxi"
