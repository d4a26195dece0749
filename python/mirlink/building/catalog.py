"""Molecules and miRNAs, found by any of the names and identifiers that they go by."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from mirlink._names import fold

_CID = re.compile(r"(?:cid[\s:_]*)?(\d+)(?:\.0)?", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    """A molecule with its SMILES, or a miRNA with its sequence; either may be empty."""

    name: str
    structure: str = ""
    aliases: tuple[str, ...] = ()
    species: str = ""

    @property
    def cid(self) -> str:
        return next(filter(None, map(stated_cid, self.aliases)), "")


def cid_number(text: str) -> str:
    """The digits of a PubChem CID, written as 3385 or CID:3385; empty for anything else."""
    match = _CID.fullmatch(text.strip())
    return match[1] if match else ""


def stated_cid(name: str) -> str:
    """The CID in a name such as CID:3385. A bare number may be a laboratory's own."""
    return cid_number(name) if fold(name).startswith("cid") else ""


class Catalog:
    """Entries by name or alias. Letter case counts only where it tells two entries apart."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = list(dict.fromkeys(entries))
        self._exact: dict[str, list[Entry]] = {}
        self._alike: dict[str, list[Entry]] = {}
        for entry in self.entries:
            spellings = {_spelling(text) for text in (entry.name, *entry.aliases) if text}
            for spelling in spellings:
                self._exact.setdefault(spelling, []).append(entry)
            for spelling in set(map(fold, spellings)):
                self._alike.setdefault(spelling, []).append(entry)

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.entries]

    def matches(self, text: str) -> list[Entry]:
        """Every entry that `text` can mean."""
        spelling = _spelling(text)
        found = self._exact.get(spelling) or self._alike.get(fold(spelling), [])
        return [entry for entry in found if fold(entry.name) == fold(text)] or found

    def arms(self, text: str) -> list[Entry]:
        """The miRNAs whose names are `text` with -5p or -3p added."""
        return [entry for arm in ("-5p", "-3p") for entry in self.matches(text.strip() + arm)]

    def find(self, text: str) -> Entry | None:
        """The one entry that `text` can mean."""
        found = self.matches(text)
        return found[0] if len(found) == 1 else None


def _spelling(text: str) -> str:
    return cid_number(text) or text.strip()
