"""Similarities in [0, 1] between the items of one side of a network."""

from mirlink.similarity.profiles import gip, side_similarities

__all__ = ["gip", "side_similarities"]
