"""The part of `_vectors.evaluation` that the command line uses."""

from .._vectors.evaluation import accuracy

__all__ = ["accuracy"]
