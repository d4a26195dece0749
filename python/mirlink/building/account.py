"""A built network, with what became of each record."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from mirlink.network import Network

KEPT = "kept"
REPEATED = "repeats a kept pair"


@dataclass(frozen=True, repr=False)
class Build:
    """The result of `build`. `records` gives the outcome of each record of the input."""

    network: Network
    records: pd.DataFrame
    notes: tuple[str, ...] = ()

    @property
    def account(self) -> pd.DataFrame:
        """How many records had each outcome: kept, repeated, or left out for a reason."""
        counts = count_outcomes(self.records["outcome"].tolist())
        return pd.DataFrame({"outcome": list(counts), "records": list(counts.values())})

    def __repr__(self) -> str:
        counts = count_outcomes(self.records["outcome"].tolist())
        lines = (f"{count:>8,}  {outcome}" for outcome, count in counts.items())
        heading = f"{self.network!r} from {len(self.records):,} records"
        return "\n".join([heading, *lines, *self.notes])


def count_outcomes(outcomes: list[str]) -> dict[str, int]:
    """The records in use first, then the reasons for leaving out, commonest first."""
    counts = Counter(outcomes)
    used = {outcome: counts[outcome] for outcome in (KEPT, REPEATED) if counts[outcome]}
    return used | dict(counts.most_common())
