"""Items given as a list or by name, and the matrix that goes with them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from mirlink._limits import check_memory, check_nodes
from mirlink._matrices import Array


@dataclass(frozen=True)
class Items:
    """The values of an argument, with their names if it had any."""

    values: list[Any]
    names: list[Any] | None
    argument: str

    @classmethod
    def of(cls, given: Any, argument: str) -> "Items":
        is_text_or_table = isinstance(given, str | bytes) or hasattr(given, "columns")
        if is_text_or_table or isinstance(given, set) or not isinstance(given, Iterable):
            raise TypeError(
                f"{argument} must be a list, or a mapping from names, not {type(given).__name__}"
            )
        if not hasattr(given, "items"):
            return cls(list(given), None, argument)
        named = list(given.items())
        return cls([value for _, value in named], [name for name, _ in named], argument)

    def __len__(self) -> int:
        return len(self.values)

    def place(self, position: int) -> str:
        """One item as its owner would look it up."""
        return f"{self.argument}[{self.names[position] if self.names else position!r}]"


def check_room(rows: int, cols: int) -> None:
    """Refuse a similarity that no network could take, or that would not fit in memory."""
    check_nodes(min(rows, cols), 8 * rows * cols)
    check_memory(12 * rows * cols, f"a similarity of {rows:,} × {cols:,}")


def labelled(matrix: Array, rows: Items, cols: Items) -> Any:
    """`matrix` itself, or a DataFrame of it where the items came with names."""
    if rows.names is None and cols.names is None:
        return matrix
    import pandas as pd

    return pd.DataFrame(matrix, index=rows.names, columns=cols.names, copy=False)
