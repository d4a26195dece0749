"""Similarity of mature miRNA sequences."""

import re
from typing import Any

import numpy as np

from mirlink.similarity._items import Items, check_room, labelled

REGIONS = ("whole", "seed")

_SEED = slice(1, 8)  # nucleotides 2 to 8, which choose a miRNA's targets
_NOT_A_BASE = re.compile(r"[^ACGUNRYSWKMBDHV]")  # miRBase uses IUPAC's ambiguity codes


def sequence(sequences: Any, region: str = "whole", *, against: Any = None) -> Any:
    """Compare `sequences` with one another, or with those in `against`.

    "whole" is 1 − edit distance / the longer length. "seed" is the share of nucleotides 2 to 8
    that are equal. Letter case and white space do not count, and T is U.
    """
    from rapidfuzz import process
    from rapidfuzz.distance import Hamming, Levenshtein

    if region not in REGIONS:
        raise ValueError(f"region must be one of {', '.join(REGIONS)}, not {region!r}")
    rows = Items.of(sequences, "sequences")
    cols = rows if against is None else Items.of(against, "against")
    check_room(len(rows), len(cols))
    part, distance = (_SEED, Hamming) if region == "seed" else (slice(None), Levenshtein)
    first, second = (
        [as_rna(text, items.place(at))[part] for at, text in enumerate(items.values)]
        for items in (rows, cols)
    )
    scores = process.cdist(first, second, scorer=distance.normalized_similarity, dtype=np.float64)
    return labelled(np.asarray(scores, dtype=np.float64), rows, cols)


def as_rna(text: object, where: str) -> str:
    """A sequence in capitals and with U for T, or an error that names `where`."""
    if not isinstance(text, str):
        raise ValueError(f"{where} is {text!r}, not a sequence")
    bases = "".join(text.split()).upper().replace("T", "U")
    if stray := _NOT_A_BASE.search(bases):
        raise ValueError(
            f"{where} has {stray.group()!r} at position {stray.end()}, which is not a nucleotide"
        )
    if len(bases) < _SEED.stop:
        raise ValueError(f"{where} has {len(bases)} nucleotides; its seed needs {_SEED.stop}")
    return bases
