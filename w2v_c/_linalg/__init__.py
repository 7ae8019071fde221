"""Bags of words as matrices, and the truncated SVD."""
