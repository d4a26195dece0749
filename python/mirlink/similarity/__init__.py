"""Similarities in [0, 1] between the items of one side of a network.

Each function takes the items in a list and returns an array in that order. Given a mapping or a
Series from names to items, it returns a labelled DataFrame, which `Network` aligns by name.
"""

from mirlink.similarity.annotations import functional, jaccard
from mirlink.similarity.molecules import chemical
from mirlink.similarity.profiles import gip, side_similarities
from mirlink.similarity.sequences import sequence

__all__ = ["chemical", "functional", "gip", "jaccard", "sequence", "side_similarities"]
