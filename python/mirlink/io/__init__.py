"""Reading networks and tables as people save them, and writing results."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mirlink.io.pairs import read_pairs
    from mirlink.io.reading import read_network
    from mirlink.io.records import read_table

__all__ = ["read_network", "read_pairs", "read_table"]

_HOMES = {"read_network": "reading", "read_pairs": "pairs", "read_table": "records"}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"mirlink.io.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'mirlink.io' has no attribute {name!r}")
