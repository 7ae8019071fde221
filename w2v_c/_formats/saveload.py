"""`save` and `load` for every model."""

import logging
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, ClassVar, Self

from .._support.checks import check_choice
from .._support.files import is_path, name_of, peeking
from .._support.hub import hub_file, is_hub_path
from .._support.signatures import CHECKPOINT, CONTROL, WrongFormatError, identify
from . import gensim, native, registry
from .objects import VERSION_KEY, Describer, MissingFunction, Restorer, name_of_function

logger = logging.getLogger(__name__)


class _ClassOnly(classmethod):
    def __get__(self, instance: Any, owner: Any = None) -> Any:
        def refuse(*args: Any, **kwargs: Any) -> None:
            raise AttributeError(f"load returns a new model; call it on the class: {owner.__name__}.load(path)")

        return super().__get__(instance, owner) if instance is None else refuse


class _LocalFunction:
    """A lambda or nested function on its way to a copy, which keeps it, or a pickle, which cannot."""

    def __init__(self, function: Callable[..., Any], attribute: str) -> None:
        self.function, self.attribute = function, attribute

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return MissingFunction, (name_of_function(self.function), self.attribute)


class SaveLoad:
    """The base of every model: saves it in one versioned file without pickle, and loads that or gensim's file.

    Examples
    --------
    >>> import io
    >>> from w2v_c.corpora import Dictionary
    >>> Dictionary([["red", "apple"]]).save(file := io.BytesIO())
    >>> Dictionary.load(io.BytesIO(file.getvalue())).token2id
    {'apple': 0, 'red': 1}
    """

    _transient: ClassVar[tuple[str, ...]] = ()  # attributes that belong to this process
    lifecycle_events: Any = ()

    def __init_subclass__(cls, saved_as: str | None = None, **options: Any) -> None:
        """Register the class. One that is renamed keeps its first name: ``class New(SaveLoad, saved_as="Old")``."""
        super().__init_subclass__(**options)
        if registry.is_ours(cls):
            registry.register(cls, saved_as or cls.__name__)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in self._transient}

    def __reduce_ex__(self, protocol: Any) -> Any:
        reduced: Any = super().__reduce_ex__(max(protocol, 2))
        rebuild, arguments, state = reduced[:3]
        for name, value in state.items():
            if callable(value) and "<" in getattr(value, "__qualname__", ""):  # <lambda> or <locals>
                state[name] = _LocalFunction(value, name)
        return rebuild, arguments, state | {VERSION_KEY: registry.VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state.update({name: value.function for name, value in state.items() if isinstance(value, _LocalFunction)})
        registry.upgrade(type(self), state, state.pop(VERSION_KEY, 1))
        vars(self).update(state)

    def add_lifecycle_event(self, event_name: str, log_level: int = logging.INFO, **event: Any) -> None:
        """Log an event, and keep it in `lifecycle_events` unless that is None.

        Parameters
        ----------
        event_name : str
            What happened.
        log_level : int
            The level of the log message, or 0 for none.
        **event
            Further facts to keep, which must be values that `save` can write.
        """
        event = {**event, "datetime": datetime.now().isoformat(), "event": event_name}
        if log_level:
            logger.log(log_level, "%s lifecycle event %s", type(self).__name__, event)
        if (events := vars(self).setdefault("lifecycle_events", [])) is not None:
            events.append(event)

    def save(
        self,
        fname_or_handle: Any,
        separately: Any = None,
        sep_limit: int = 0,
        ignore: Iterable[str] = frozenset(),
        pickle_protocol: int = 4,
    ) -> None:
        """Save to a path, or to an open binary file.

        Parameters
        ----------
        fname_or_handle : str, path or binary file
            A file that is there is replaced only once the new one is whole. A name that ends in
            ``.gz``, ``.bz2``, ``.xz``, ``.zst`` or ``.zip`` is compressed.
        separately, sep_limit
            gensim's options for arrays in files of their own. This format keeps all in one file.
        ignore : iterable of str
            Attributes to leave out. They load as None.
        pickle_protocol : int
            gensim's option for its pickle, which this format does not use.
        """
        state = self.__getstate__()
        state.update((name, None) for name in ([ignore] if isinstance(ignore, str) else ignore) if name in state)
        describer = Describer()
        native.write(fname_or_handle, describer.state(self, state, ""), describer.tensors)
        logger.info("saved %s", name_of(fname_or_handle))

    @_ClassOnly
    def load(
        cls: Any, fname: Any, mmap: str | None = None, rethrow: bool = False, **functions: Callable[..., Any]
    ) -> Any:
        """Load what `save` wrote, or gensim 3 or 4. Nothing that the file names is run.

        Parameters
        ----------
        fname : str, path or binary file
            A path may be compressed or remote.
        mmap : {None, "r", "r+", "c"}
            Map the arrays of an uncompressed local file instead of reading them. "r" is read-only;
            with the others, writes go to private pages and never reach the file.
        rethrow : bool
            gensim's option. Errors are always raised.
        **functions : callable
            Functions that the model was given, such as its ``trim_rule``, by those names. They are
            needed only if the module that defines them is not imported.

        Returns
        -------
        SaveLoad
            The model.

        Raises
        ------
        ValueError
            If the file is damaged, from a newer w2v_c, or in another format, which the message names.
        """
        check_choice("mmap", mmap, (None, "r", "r+", "c"))
        name = name_of(fname)
        with peeking(hub_file(fname) if is_path(fname) and is_hub_path(fname) else fname) as (start, source):
            found = identify(start)
            if found is None:
                is_text = len(start) > 8 and not CONTROL.search(start)
                raise ValueError(
                    f"{name} is {'plain text' if is_text else 'empty, truncated or corrupt'}, not a saved model"
                )
            if found.name == "pickle":
                model = gensim.read(source, name, mmap, functions)
            elif found.name == "native":
                root, tensors, version = native.read_versioned(source, mmap)
                if "checkpoint" in root:  # version 1 does not say so in its header
                    raise WrongFormatError(name, CHECKPOINT)
                model = Restorer(tensors, version, functions).build(root, cls)
            else:
                raise WrongFormatError(name, found)
        if unknown := functions.keys() - vars(model).keys():
            raise TypeError(f"load() got {unknown.pop()}=, which a {type(model).__name__} does not have")
        cls._check_loaded(model, name)
        return model

    @classmethod
    def _check_loaded(cls, model: Any, name: str) -> None:
        ours = next(base for base in cls.__mro__ if registry.is_ours(base))
        if not isinstance(model, ours):
            kind = type(model).__name__
            raise AttributeError(f"{name} holds a {kind}, not a {cls.__name__}; open it with {kind}.load")


registry.register(SaveLoad, "SaveLoad")  # a user's direct subclass is saved under this name
