"""The tiled kernel for SSE2 or NEON."""

include "tiled.pxi"
include "loops.pxi"
include "cosines.pxi"
