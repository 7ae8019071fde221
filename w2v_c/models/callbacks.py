"""Hooks into training."""

from typing import Any

from .._training.trainer import StopTraining

__all__ = ["CallbackAny2Vec", "StopTraining"]


class CallbackAny2Vec:
    """Override any of these. No thread is training while they run, so they may query or save the model.

    Raise `StopTraining` to end training early; `on_train_end` is still called.

    Examples
    --------
    >>> from w2v_c import Word2Vec
    >>> class StopAfterTwo(CallbackAny2Vec):
    ...     def on_epoch_end(self, model):
    ...         if len(model.loss_history) == 2:
    ...             raise StopTraining
    >>> len(Word2Vec([["a", "b"]] * 5, epochs=9, callbacks=[StopAfterTwo()]).loss_history)
    2
    """

    def on_train_begin(self, model: Any) -> None:
        """Run before the first epoch.

        Parameters
        ----------
        model : Word2Vec, FastText, Doc2Vec or Glove
            The model in training.
        """

    def on_epoch_begin(self, model: Any) -> None:
        """Run before each epoch.

        Parameters
        ----------
        model : Word2Vec, FastText, Doc2Vec or Glove
            The model in training.
        """

    def on_epoch_end(self, model: Any) -> None:
        """Run after each epoch, whose loss is `model.loss_history[-1]`.

        Parameters
        ----------
        model : Word2Vec, FastText, Doc2Vec or Glove
            The model in training.
        """

    def on_train_end(self, model: Any) -> None:
        """Run after the last epoch.

        Parameters
        ----------
        model : Word2Vec, FastText, Doc2Vec or Glove
            The model in training.
        """
