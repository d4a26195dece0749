"""Building a network from raw sources, and adding to it."""

from mirlink.building.account import Build
from mirlink.building.assemble import build
from mirlink.building.extend import add_mirnas, add_molecules

__all__ = ["Build", "add_mirnas", "add_molecules", "build"]
