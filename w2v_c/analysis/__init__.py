"""Looking at what was learned: clusters, pictures, and export to the TensorBoard projector."""

from .clustering import cluster_words
from .plots import plot_analogies, plot_dendrogram, plot_loss, plot_words
from .projector import export_projector

__all__ = ["cluster_words", "export_projector", "plot_analogies", "plot_dendrogram", "plot_loss", "plot_words"]
