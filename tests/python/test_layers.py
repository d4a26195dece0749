"""Which C++ file may include which. Python's import directions are in pyproject.toml."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
# A file may include those after it.
ORDER = [
    "c_interface",
    "complete",
    "svt",
    "validate",
    "methods",
    "admm",
    "stability",
    "iterate",
    "threshold",
    "subspace",
    "sweep",
    "dense",
    "leading",
    "basis",
    "ritz",
    "clusters",
    "tiles",
    "products",
    "team",
    "linalg",
    "simd",
    "matrix",
]


def includes(path):
    return re.findall(r'^#include [<"](.+)[>"]', path.read_text(encoding="utf-8"), re.MULTILINE)


def test_the_core_includes_one_way_only():
    for path in ROOT.glob("cpp/src/*"):
        own = {Path(name).stem for name in includes(path) if (path.parent / name).exists()}
        assert own <= set(ORDER[ORDER.index(path.stem) :]), path.name


def test_one_file_names_blas_and_lapacke():
    sources = [*ROOT.glob("cpp/**/*.[ch]pp"), *ROOT.glob("cpp/**/*.[ch]")]
    naming = [path.name for path in sources if {"cblas.h", "lapacke.h"} & set(includes(path))]
    assert naming == ["linalg.cpp"]


def test_bindings_and_public_headers_see_neither_the_sources_nor_eigen():
    private = {path.name for path in ROOT.glob("cpp/src/*")}
    for path in [*ROOT.glob("cpp/bindings/*"), *ROOT.glob("cpp/include/mirlink/*")]:
        outside = [name for name in includes(path) if not name.startswith("mirlink/")]
        assert not [name for name in outside if Path(name).name in private or "Eigen" in name]


def test_the_reference_imports_nothing_of_ours():
    source = (ROOT / "tests/reference/__init__.py").read_text(encoding="utf-8")
    assert set(re.findall(r"^\s*(?:from|import) (\w+)", source, re.MULTILINE)) == {
        "dataclasses",
        "numpy",
    }
