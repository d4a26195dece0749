"""What the text of a cell means."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from mirlink._names import fold

_WORDS_FOR_NUMBERS = {
    **dict.fromkeys(("true", "yes"), 1.0),
    **dict.fromkeys(("false", "no"), 0.0),
    **dict.fromkeys(("", "na", "n/a", "#n/a", "null"), math.nan),
}
_HEADER_WORDS = """
    accession association cas chem chemical cid code col column compound description disease drug
    drugbank entity entrez from gene head id identifier idx index interaction item label ligand
    lncrna mi micro microrna mir mirbase mirna mol molecule name no node nr num number of phenotype
    pmid protein pubchem rank rna row score sequence sim similarity sm small smiles source substance
    symbol tail target title to value weight
"""
_VOCABULARY = frozenset(_HEADER_WORDS.split())
_STOCK_HEADER = re.compile(r"(v|x|var|col|column ?)[12]")


def number(cell: str) -> float | None:
    """The number in a cell, with either decimal mark; NaN for a gap; None for other text."""
    text = fold(cell)
    if text in _WORDS_FOR_NUMBERS:
        return _WORDS_FOR_NUMBERS[text]
    try:
        return None if "_" in text else float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def whole_number(cell: str) -> int | None:
    """The integer in a cell, even if it was saved as 3.0 or 3.000e+00."""
    if cell.isdecimal() and len(cell) < 20:
        return int(cell)
    value = number(cell) if cell.strip()[-1:].isdigit() else None
    return int(value) if value is not None and value.is_integer() else None


def is_heading(cell: str) -> bool:
    """Whether a cell is made of words that head columns, such as "miRNA name" or "drug_id"."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=I[Dd]|Name)", " ", cell).casefold())
    return bool(words) and all(word.removesuffix("s") in _VOCABULARY for word in words)


def is_header(cells: Sequence[str]) -> bool:
    """Whether the first two filled cells both look like headings."""
    filled = [cell for cell in cells if cell.strip()][:2]
    return all(map(is_heading, filled)) or (
        len(filled) == 2 and all(_STOCK_HEADER.fullmatch(fold(cell)) for cell in filled)
    )


def tidy(names: Sequence[str]) -> list[str]:
    """`names` without surrounding spaces, except where those alone tell two names apart."""
    spellings = Counter(name.strip() for name in set(names))
    return [name.strip() if spellings[name.strip()] == 1 else name for name in names]
