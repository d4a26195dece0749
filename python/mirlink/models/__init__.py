"""Models, and their names on the command line."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mirlink.models.base import Model

# Each class loads on first use, since some need SciPy and a plain completion must not wait.
MODELS = {
    "stack": "stack.Stack",
    "amcsmma": "completion.AMCSMMA",
    "tspn": "completion.TSPN",
    "bnnr": "completion.BNNR",
    "degree": "degree.Degree",
    "nbi": "baselines.NetworkInference",
    "cmf": "baselines.CollaborativeFactorization",
    "hgi": "baselines.GraphInference",
    "krr": "baselines.KernelRidge",
}
DEFAULT_MODEL = "stack"

_WORDS = {"true": True, "yes": True, "false": False, "no": False, "none": None}


def model_class(name: str) -> type[Model]:
    """The class behind a name in `MODELS`, in any letter case."""
    home = MODELS.get(name.strip().lower())
    if home is None:
        raise ValueError(f"there is no model {name!r}; choose from {', '.join(MODELS)}")
    module, _, attribute = home.partition(".")
    found: type[Model] = getattr(import_module(f"mirlink.models.{module}"), attribute)
    return found


def parse_value(text: str) -> Any:
    """A setting's value: an integer, a number, true, false, none, or else the text itself."""
    text = text.strip()
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            continue
    return _WORDS.get(text.lower(), text)


def parse_model(text: str) -> Model:
    """Make a model from a name with optional settings, such as `tspn:p=0.9,rounds=2`."""
    name, _, listed = text.partition(":")
    model = model_class(name)()
    settings: dict[str, Any] = {}
    for item in filter(str.strip, listed.split(",")):
        key, _, value = item.partition("=")
        key = key.strip().lower().replace("-", "_")
        if not key or not value.strip():
            raise ValueError(f"write each setting of {text!r} as NAME=VALUE, not {item.strip()!r}")
        if key in settings:
            raise ValueError(f"{text!r} sets {key} twice")
        settings[key] = parse_value(value)
    return model.set_params(**settings)
