"""What `KeyedVectors` delegates to."""
