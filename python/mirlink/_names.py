"""Matching names: as written first, then despite surrounding spaces and letter case."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from numbers import Real
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.intp]

_MOST_LISTED = 10


class UnknownNameError(KeyError, ValueError):
    """Names that match nothing, or more than one thing."""

    __str__ = ValueError.__str__  # KeyError would put the whole message in quotes


def fold(name: str) -> str:
    """The form in which two spellings of a name are equal."""
    return normalize("NFKC", name.strip().casefold())


def as_names(given: Iterable[object], where: str) -> list[str]:
    """`given` as text, checked for gaps and repeats."""
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise TypeError(f"{where} must be a list of names, not {type(given).__name__}")
    names = [_as_text(name) for name in given]
    for position, name in enumerate(names):
        if not name.strip():
            raise ValueError(f"{where} has no name at position {position}")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"{where} has duplicate names: {listed(repeated)}")
    return names


def listed(names: Sequence[str], near: Sequence[str] = ()) -> str:
    """The first few of `names`, each with its closest matches among `near`."""
    shown = ", ".join(repr(name) + _near_matches(name, near) for name in names[:_MOST_LISTED])
    rest = len(names) - _MOST_LISTED
    return f"{shown} and {rest:,} more" if rest > 0 else shown


class NameIndex:
    """The positions of distinct `names`; `source` says in errors whose names they are."""

    def __init__(self, names: Sequence[str], source: str) -> None:
        self.names = tuple(names)
        self.source = source
        self._exact = {name: position for position, name in enumerate(names)}

    def __len__(self) -> int:
        return len(self.names)

    def find(self, name: object) -> int | None:
        """The one position that `name` can mean. An integer is a position, unless names are."""
        text = _as_text(name)
        if isinstance(name, Real) and not self._has_numbers:
            return int(text) if text.isdecimal() and int(text) < len(self) else None
        if text in self._exact:
            return self._exact[text]
        alike = self._alike.get(fold(text), [])
        alike = [at for at in alike if self.names[at].strip() == text.strip()] or alike
        return alike[0] if len(alike) == 1 else None

    def knows(self, name: str) -> bool:
        """Whether some spelling of `name` is here."""
        return fold(name) in self._alike

    def locate(self, wanted: Iterable[object], where: str = "") -> Positions:
        """The positions of `wanted`, or an error that lists what did not match."""
        wanted = list(wanted)
        found = {name: self.find(name) for name in wanted}
        if unmatched := [_as_text(name) for name, at in found.items() if at is None]:
            ambiguous = all(map(self.knows, unmatched))
            problem = "more than one match in" if ambiguous else "not found in"
            raise UnknownNameError(
                f"{where}{': ' if where else ''}{problem} {self.source}: "
                f"{listed(unmatched, self.names)}"
            )
        return np.array([found[name] for name in wanted], dtype=np.intp)

    def order(self, labels: Sequence[str], where: str) -> Positions:
        """For each name, its position among `labels`, which must be the same names."""
        try:
            positions = self.locate(labels, where)
        except UnknownNameError as error:  # either input may hold the misspelling, so show both
            found = set(map(self.find, labels))
            spare = [name for at, name in enumerate(self.names) if at not in found]
            others = f"; left over there: {listed(spare)}" if spare else ""
            raise UnknownNameError(f"{error}{others}") from None
        counts = np.bincount(positions, minlength=len(self))
        if repeated := [labels[at] for at in np.flatnonzero(counts[positions] > 1).tolist()]:
            raise ValueError(f"{where} has duplicate names: {listed(repeated)}")
        if lacking := [self.names[at] for at in np.flatnonzero(counts == 0)]:
            raise UnknownNameError(f"{where} lacks names of {self.source}: {listed(lacking)}")
        return np.argsort(positions)

    @cached_property
    def _alike(self) -> dict[str, list[int]]:
        alike: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            alike.setdefault(fold(name), []).append(position)
        return alike

    @cached_property
    def _has_numbers(self) -> bool:
        return any(name.strip().isdecimal() for name in self.names)


def _as_text(name: object) -> str:
    if isinstance(name, float | np.floating):  # pandas' gaps, and its integers beside a gap
        return "" if np.isnan(name) else str(name).removesuffix(".0")
    if isinstance(name, bytes):
        return name.decode()
    return "" if name is None else str(name)


def _near_matches(name: str, names: Sequence[str]) -> str:
    if not names:
        return ""
    from rapidfuzz import fuzz, process

    near = process.extract(name, names, scorer=fuzz.ratio, processor=fold, limit=3, score_cutoff=60)
    return f" (did you mean {' or '.join(repr(match[0]) for match in near)}?)" if near else ""
