"""Refusing work that is too large, before anything is allocated for it."""

from pathlib import Path

MAX_NODES = 20_000

_WORTH_CHECKING = 256 * 2**20  # below this, importing psutil costs more than the check saves
_CGROUP_LIMIT = Path("/sys/fs/cgroup/memory.max")


def check_nodes(nodes: int, needed_bytes: int) -> None:
    """Raise ValueError if a network of `nodes` rows plus columns is past the limit."""
    if nodes > MAX_NODES:
        raise ValueError(
            f"{nodes:,} nodes (rows plus columns) are more than the limit of {MAX_NODES:,}: "
            f"they would need {_amount(needed_bytes)} of memory"
        )


def check_memory(needed_bytes: int, what: str) -> None:
    """Raise MemoryError if `what` needs more memory than is free."""
    if needed_bytes > _WORTH_CHECKING and needed_bytes > (free := _free_bytes()):
        raise MemoryError(
            f"{what} needs {_amount(needed_bytes)} of memory, but only {_amount(free)} is free"
        )


def _free_bytes() -> int:
    import psutil

    free = int(psutil.virtual_memory().available)
    try:
        container_limit = int(_CGROUP_LIMIT.read_text())
    except (OSError, ValueError):  # no container, or "max"
        return free
    return max(0, min(free, container_limit - int(psutil.Process().memory_info().rss)))


def _amount(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"
