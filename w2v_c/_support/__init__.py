"""Files, threads, argument checks and limits."""
