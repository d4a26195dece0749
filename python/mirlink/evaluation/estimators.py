"""Copying, naming and fitting any object that has `fit(network)` and `scores_`."""

import inspect
from collections import Counter
from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any

import joblib
import numpy as np

from mirlink.evaluation.metrics import Floats
from mirlink.network import Network


def unfitted(model: Any, **changes: Any) -> Any:
    """A copy that keeps the settings, with `changes`, and nothing from an earlier fit."""
    if isinstance(model, str):
        from mirlink.models import parse_model

        model = parse_model(model)
    if isinstance(model, type):
        raise TypeError(f"expected a model, not its class: write {model.__name__}()")
    if not callable(getattr(model, "fit", None)):
        raise TypeError(
            f"a model needs fit(network) and scores_; {type(model).__name__} has no fit"
        )
    settings = parameters(model)
    for name, value in sorted(changes.items()):
        outer, _, inner = name.partition("__")
        if outer not in settings:
            raise ValueError(
                f"{type(model).__name__} has no parameter {name!r}; "
                f"it has {', '.join(settings) or 'none'}"
            )
        if inner:
            del changes[name]
            changes[outer] = unfitted(changes.get(outer, settings[outer]), **{inner: value})
    if hasattr(model, "get_params"):
        return type(model)(**{name: _copied(v) for name, v in (settings | changes).items()})
    copy = deepcopy(model)
    if getattr(copy, "scores_", None) is not None:
        _forget_fit(copy)
    for name, value in changes.items():
        setattr(copy, name, value)
    arguments = _constructor_arguments(copy) if changes else None
    # The constructor may derive other attributes from a changed argument.
    return type(copy)(**arguments) if arguments and changes.keys() <= arguments.keys() else copy


def _copied(value: Any) -> Any:
    is_model = hasattr(value, "fit") and not isinstance(value, type)
    return unfitted(value) if is_model else deepcopy(value)


def _constructor_arguments(model: Any) -> dict[str, Any] | None:
    """None where the object does not keep every argument under its own name."""
    names = inspect.signature(type(model)).parameters
    if not all(hasattr(model, name) for name in names):
        return None
    return {name: getattr(model, name) for name in names}


def _forget_fit(model: Any) -> None:
    """Put the attributes that end in `_` back as the constructor leaves them."""
    if (arguments := _constructor_arguments(model)) is None:
        raise ValueError(
            f"this {type(model).__name__} is already fitted, so it may remember held-out pairs: "
            "pass one that is not, or give it get_params"
        )
    new = type(model)(**arguments)
    for name in [name for name in getattr(model, "__dict__", ()) if name.endswith("_")]:
        if hasattr(new, name):
            setattr(model, name, getattr(new, name))
        else:
            delattr(model, name)


def parameters(model: Any) -> dict[str, Any]:
    if hasattr(model, "get_params"):
        return {name: value for name, value in model.get_params().items() if "__" not in name}
    attributes = getattr(model, "__dict__", {})
    public = {name: value for name, value in attributes.items() if "_" not in (name[0], name[-1])}
    return public | (_constructor_arguments(model) or {})


def describe(value: Any) -> Any:
    """A form for JSON that is the same in every process; large values become their hash."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not np.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(key): describe(item) for key, item in value.items()}
    if isinstance(value, list | tuple) and len(value) <= 100:
        return [describe(item) for item in value]
    if inspect.isroutine(value) or isinstance(value, type):
        return getattr(value, "__qualname__", repr(value))
    if hasattr(value, "fit"):
        # With no get_params to say which attributes are settings, any of them may be.
        state = {} if hasattr(value, "get_params") else getattr(value, "__dict__", {})
        settings = describe(parameters(value) | state)
        return {"class": type(value).__qualname__, "parameters": settings}
    try:
        return f"{type(value).__name__}:{joblib.hash(value)}"
    except Exception:  # it cannot be pickled, which only a run on several processes needs
        return type(value).__name__


def label(model: Any) -> str:
    if isinstance(model, str):
        return model
    text = repr(model)
    return text if len(text) <= 100 and " at 0x" not in text else type(model).__name__


def labelled(models: Mapping[str, Any] | Iterable[Any]) -> dict[str, Any]:
    """Unfitted copies by distinct names."""
    if isinstance(models, Mapping):
        named = [(str(name), model) for name, model in models.items()]
    else:
        is_one = isinstance(models, str) or not isinstance(models, Iterable)
        named = [(label(model), model) for model in ([models] if is_one else models)]
    if not named:
        raise ValueError("give at least one model")
    seen: Counter[str] = Counter()
    copies = {}
    for name, model in named:
        seen[name] += 1
        copies[name if seen[name] == 1 else f"{name} #{seen[name]}"] = unfitted(model)
    return copies


def checked_scores(fitted: Any, network: Network) -> Floats:
    name = type(fitted).__name__
    if getattr(fitted, "scores_", None) is None:
        raise TypeError(f"{name}.fit did not set scores_")
    scores = np.asarray(fitted.scores_, dtype=np.float64)
    if scores.shape != network.shape:
        raise ValueError(f"{name}.scores_ has shape {scores.shape}, not {network.shape}")
    if np.isnan(scores).any():
        raise ValueError(f"{name}.scores_ holds NaN, which cannot be ranked")
    return scores


def fit(model: Any, network: Network) -> Any:
    """Fit in place, and give the object that holds the scores."""
    returned = model.fit(network)
    return returned if hasattr(returned, "scores_") else model
