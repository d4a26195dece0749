"""A ranker that learns from the network itself which evidence to trust."""

from mirlink.models.stack.model import Stack

__all__ = ["Stack"]
