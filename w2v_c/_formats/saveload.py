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
from .objects import VERSION_KEY, Described, Describer, MissingFunction, Restorer, name_of_function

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


class SaveLoad(Described):
    """Saves a model in one versioned file without pickle, and loads that or a file of gensim's."""

    _transient: ClassVar[tuple[str, ...]] = ()  # attributes that belong to this process
    lifecycle_events: Any = ()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in self._transient}

    def __reduce_ex__(self, protocol: Any) -> Any:
        reduced: Any = super().__reduce_ex__(max(protocol, 2))
        rebuild, arguments, state = reduced[:3]
        for name, value in state.items():
            if callable(value) and "<l" in getattr(value, "__qualname__", ""):
                state[name] = _LocalFunction(value, name)
        return rebuild, arguments, state | {VERSION_KEY: registry.VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state.update({name: value.function for name, value in state.items() if isinstance(value, _LocalFunction)})
        super().__setstate__(state)

    def add_lifecycle_event(self, event_name: str, log_level: int = logging.INFO, **event: Any) -> None:
        """Log an event, and keep it in `lifecycle_events` unless that is None."""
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
        """Save to a path, which is replaced only once the new file is whole, or to an open binary file.

        Attributes named in `ignore` load as None. The other options are gensim's, for its side files
        and its pickle; this format needs neither.
        """
        state = self.__getstate__()
        state.update((name, None) for name in ignore if name in state)
        describer = Describer()
        native.write(fname_or_handle, describer.state(self, state, ""), describer.tensors)
        logger.info("saved %s", name_of(fname_or_handle))

    @_ClassOnly
    def load(
        cls: Any, fname: Any, mmap: str | None = None, rethrow: bool = False, **functions: Callable[..., Any]
    ) -> Any:
        """Load what `save` or gensim 4 wrote. `mmap="r"` maps the arrays instead of reading them.

        A function that the model was given, such as its `trim_rule`, can be passed by that name.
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
        for attribute in functions.keys() - vars(model).keys():
            raise TypeError(f"load() got {attribute}=, which a {type(model).__name__} does not have")
        cls._check_loaded(model, name)
        return model

    @classmethod
    def _check_loaded(cls, model: Any, name: str) -> None:
        ours = next(base for base in cls.__mro__ if registry.is_ours(base))
        if not isinstance(model, ours):
            kind = type(model).__name__
            raise AttributeError(f"{name} holds a {kind}, not a {cls.__name__}; open it with {kind}.load")
