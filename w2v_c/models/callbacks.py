"""Hooks into training."""

from typing import Any

from .._training.run import StopTraining

__all__ = ["CallbackAny2Vec", "StopTraining"]


class CallbackAny2Vec:
    """Override any of these. No thread is training while they run, so they may query or save the model.

    Raise `StopTraining` to end training early; `on_train_end` is still called.
    """

    def on_train_begin(self, model: Any) -> None:
        """Called before the first epoch."""

    def on_epoch_begin(self, model: Any) -> None:
        """Called before each epoch."""

    def on_epoch_end(self, model: Any) -> None:
        """Called after each epoch, whose loss is `model.loss_history[-1]`."""

    def on_train_end(self, model: Any) -> None:
        """Called after the last epoch."""
