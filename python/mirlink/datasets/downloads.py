"""The public files: found in the cache, or downloaded from a pinned commit and checked."""

import hashlib
import os
from functools import cache
from pathlib import Path
from urllib.parse import quote

HOST = "https://raw.githubusercontent.com"
REPOSITORIES = {
    "AMCSMMA": "RCR-LYY/AMCSMMA/9310cebb958142a1b19bb92faccc2cf0fe641a38",
    "BNNR": "BioinformaticsCSU/BNNR/68f8e98c02459189b6eeac68a86306ccc1da0374",
    "IMCMDA": "IMCMDAsourcecode/IMCMDA/1d1a63aed10c6ad560a3f14fa2fd4fab4520b390",
    "PyDTI": "stephenliu0423/PyDTI/96b132d86f5f45e0520b9edbec4a8b87e31db107",
    "sChemNET": "diegogalpy/sChemNET/66c0c880c3477270a77dad412a05a8415a89d3a7",
}


def cache_folder() -> Path:
    """MIRLINK_DATA if it is set, or else the user's cache."""
    if folder := os.environ.get("MIRLINK_DATA"):
        return Path(folder).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("mirlink", appauthor=False)


def fetch(name: str) -> Path:
    """The path of the file `name`, which is a repository's folder and the path within it."""
    path, checksum = cache_folder() / name, checksums()[name]
    present = path.is_file()
    if present and hashlib.sha256(path.read_bytes()).hexdigest() == checksum:
        return path
    import pooch  # slow to import, and needless once the files are here

    folder, _, inside = name.partition("/")
    url = f"{HOST}/{REPOSITORIES[folder]}/{quote(inside)}"
    try:
        pooch.retrieve(url, f"sha256:{checksum}", fname=path.name, path=path.parent)
    except (OSError, ValueError) as error:
        state = "has the wrong checksum" if present else "is missing"
        reason = "wrong checksum" if type(error) is ValueError else type(error).__name__
        raise OSError(
            f"{path.name} {state} and could not be downloaded ({reason}): "
            f"save {url} as {path}, or set MIRLINK_DATA to a folder that holds {name}"
        ) from error
    return path


@cache
def checksums() -> dict[str, str]:
    """The SHA-256 of each file, by name."""
    lines = Path(__file__).with_name("checksums.txt").read_text(encoding="utf-8").splitlines()
    return {name: checksum for checksum, name in (line.split(maxsplit=1) for line in lines)}
