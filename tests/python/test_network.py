import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from mirlink import Network, _limits

A = np.array([[1, 0, 1], [0, 1, 0]])
R = np.array([[1.0, 0.2], [0.3, 1.0]])
C = np.array([[1.0, 0.4, 0.5], [0.4, 1.0, 0.6], [0.5, 0.6, 1.0]])
ROWS, COLS = ["aspirin", "NA"], ["miR-1", "miR-2", "let-7"]


def named(**options):
    return Network(A, R, C, row_names=ROWS, col_names=COLS, **options)


def changed(matrix, value):
    matrix = matrix.astype(object if isinstance(value, str) else float)
    matrix[1, 0] = value
    return matrix


@pytest.mark.parametrize(
    "form",
    [
        np.array,
        np.asfortranarray,
        np.ndarray.tolist,
        pd.DataFrame,
        sparse.csr_array,
        sparse.coo_matrix,
    ],
)
def test_every_form_of_matrix_gives_the_same_unsymmetrised_network(form):
    network = Network(form(A.astype(bool)), form(R), [form(C)])
    assert_array_equal(network.associations, A.astype(float), strict=True)
    assert_array_equal(network.row_similarity, R, strict=True)
    assert_array_equal(network.col_similarity, C, strict=True)
    assert network.col_names == ["0", "1", "2"]


def test_inputs_stay_the_callers_and_a_single_view_is_held_once():
    mine = R.copy()
    network = Network(A, mine)
    mine[0, 1] = 0.9
    assert network.row_similarity[0, 1] == 0.2
    assert network.row_similarity is network.row_views[0]
    assert network.col_similarity is None
    for held in (network, pickle.loads(pickle.dumps(network))):
        assert not held.associations.flags.writeable
        assert not held.row_similarity.flags.writeable


@pytest.mark.parametrize("labels", [COLS, [0, 1, 2], [1, 2, 3]])
def test_labelled_inputs_are_aligned_by_name(labels):
    pairs = pd.DataFrame(A, ROWS, labels)
    similarity = pd.DataFrame(C, labels, labels)
    shuffled = similarity.iloc[[2, 0, 1], [1, 2, 0]]
    assert_array_equal(Network(pairs, None, shuffled).col_similarity, C)
    backwards = Network(pairs.iloc[:, ::-1], None, similarity)
    assert_array_equal(backwards.col_similarity, C[::-1, ::-1])
    assert_array_equal(Network(pairs, row_names=ROWS[::-1]).associations, A[::-1])


def test_names_match_despite_case_and_spaces_unless_two_would_merge():
    network = Network(A, row_names=["Aspirin", "x"], col_names=["miR-1", "mir-1", "let-7"])
    assert network.row_index(" ASPIRIN ") == 0
    assert [network.col_index(name) for name in ("miR-1", "mir-1 ", "LET-7")] == [0, 1, 2]
    with pytest.raises(KeyError, match="more than one match"):
        network.col_index("MIR-1")
    with pytest.raises(ValueError, match=r"'asprin' \(did you mean 'Aspirin'"):
        network.row_index("asprin")


def test_locate_takes_names_positions_and_tables():
    table = pd.DataFrame({"miRNA": ["let-7"], "pmid": [1], "molecule": ["NA"]})
    for pairs in ([("na", "let-7")], np.array([[1, 2]]), np.array([[1.0, 2.0]]), table):
        assert_array_equal(named().locate(pairs), [[1], [2]])
    assert Network(A, row_names=[1, 3385]).row_index(1) == 0
    for pairs in ([(-1, 0)], [(2, 0)], ("NA", "let-7")):
        with pytest.raises(ValueError, match=r"not found|not a \(molecule, miRNA\) pair"):
            named().locate(pairs)


def test_fusion_is_the_weighted_mean_over_the_views_that_know_a_pair():
    random = np.random.default_rng(0)
    views, known, weights = random.random((3, 70, 70)), random.random((3, 70, 70)) < 0.5, [1, 2, 4]
    masked = np.ma.array(views, mask=~known)
    expected = np.ma.average(masked, axis=0, weights=weights).filled(0)
    pairs = np.zeros((70, 2))
    for network in (
        Network(pairs, list(views), row_known=list(known), row_weights=weights),
        Network(pairs, list(masked), row_weights=weights),
    ):
        assert_allclose(network.row_similarity, expected, atol=1e-15)
        assert_array_equal(network.row_views, masked.filled(np.nan))


def test_known_matrices_follow_their_labels_or_else_their_view():
    known = pd.DataFrame([[1, 0, 1], [1, 1, 1], [1, 1, 1]], COLS, COLS)
    view = pd.DataFrame(C, COLS, COLS).iloc[[2, 0, 1], [1, 0, 2]]
    for mask in (known, known.loc[view.index, view.columns].to_numpy()):
        network = Network(A, None, view, col_names=COLS, col_known=mask)
        assert_array_equal(network.col_similarity, C * known.to_numpy())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"associations": changed(A, 0.5)}, r"associations\[1, 0\] is 0.5, but must be 0 or 1"),
        ({"associations": changed(A, np.nan)}, r"associations\[1, 0\] is NaN"),
        ({"associations": changed(A, "x")}, r"associations\[1, 0\] is 'x'"),
        ({"associations": np.ma.masked_equal(A, 0)}, r"associations\[0, 1\] is NaN"),
        ({"associations": [1, 0]}, "associations must be a non-empty 2-D"),
        ({"row_similarity": changed(R, np.inf)}, r"row_similarity\[1, 0\] is inf"),
        ({"row_similarity": [R, changed(R, -0.1)]}, r"row_similarity\[1\]\[1, 0\] is -0.1"),
        ({"col_similarity": changed(C, 1.000001)}, r"col_similarity\[1, 0\].*\[0, 1\]"),
        ({"row_similarity": C}, r"row_similarity has shape \(3, 3\)"),
        ({"row_similarity": A}, "row_similarity must be square"),
        ({"row_names": ["a", "a"]}, "row_names has duplicate names: 'a'"),
        ({"row_names": ["a", None]}, "row_names has no name at position 1"),
        ({"row_names": ["a"]}, "the 1 in row_names"),
        ({"row_similarity": R, "row_weights": [1, 2]}, "row_weights has 2 weights for 1"),
        ({"row_similarity": R, "row_weights": [0]}, "row_weights must be"),
        ({"row_known": np.eye(2)}, "row_known has 1 matrices for 0"),
        ({"row_structures": ["CCO"]}, "row_structures has 1 entries"),
        (
            {"row_names": ["a", "c"], "row_similarity": pd.DataFrame(R, ["a", "b"], ["a", "b"])},
            "row_similarity: not found in row_names: 'b'.*'c'",
        ),
    ],
)
def test_errors_name_the_argument_and_the_cell(arguments, message):
    with pytest.raises(ValueError, match=message):
        Network(**{"associations": A, **arguments})


def test_rounding_error_is_not_out_of_range():
    assert Network(A, changed(R, 1 + 2e-16)).row_similarity.max() == 1


def test_too_large_a_network_is_refused_before_allocating(monkeypatch):
    with pytest.raises(ValueError, match=r"2,000,000 nodes.*20,000.* GB"):
        Network(sparse.coo_array((10**6, 10**6)))
    monkeypatch.setattr(_limits, "_free_bytes", lambda: 10**8)
    with pytest.raises(MemoryError, match=r"800 MB.*100 MB is free"):
        Network(sparse.coo_array((10_000, 10_000)))


def test_a_containers_memory_limit_counts(monkeypatch, tmp_path):
    limit = tmp_path / "memory.max"
    monkeypatch.setattr(_limits, "_CGROUP_LIMIT", limit)
    limit.write_text("max\n")
    assert _limits._free_bytes() > 1000
    limit.write_text("1000\n")
    assert _limits._free_bytes() == 0


def test_derived_networks_share_what_they_keep():
    network = named()
    other = network.with_associations(1 - A)
    assert_array_equal(other.associations, 1 - A)
    assert_array_equal(network.associations, A)
    assert other.row_similarity is network.row_similarity
    other = network.with_similarities(None, np.eye(3))
    assert other.row_similarity is None
    assert_array_equal(other.col_similarity, np.eye(3))
    assert_array_equal(network.col_similarity, C)


def test_saving_and_loading_keeps_everything(tmp_path):
    network = Network(
        A,
        [R, R / 2],
        row_known=[np.eye(2), None],
        row_weights=[1, 3],
        row_names=["=SUM(1)", "β "],
        row_structures={"β": "CCO"},
        col_kind="disease",
        name="mine",
        metadata={"dropped": {"species": 3}},
    )
    network.save(tmp_path / "net")
    loaded = Network.load(tmp_path / "net")
    assert loaded.row_structures == (None, "CCO")
    for field in vars(Network).keys() | vars(network).keys():
        if not field.startswith("_") and not callable(value := getattr(network, field)):
            np.testing.assert_equal(getattr(loaded, field), value)


def test_version_1_files_open_and_others_are_explained(tmp_path):
    description = (
        b'{"name": null, "metadata": {}, "row_kind": "drug", "col_kind": "miRNA",'
        b'"row_names": ["a", "b"], "col_names": ["x", "y", "z"], "row_weights": [1.0],'
        b'"col_weights": [], "row_structures": null, "col_structures": null}'
    )
    arrays = {"description": np.frombuffer(description, np.uint8), "associations": A}
    path = tmp_path / "net.npz"
    np.savez(path, format_version=1, row_view_0=R, **arrays)
    assert_array_equal(Network.load(path).row_similarity, R)
    np.savez(path, format_version=2, **arrays)
    with pytest.raises(ValueError, match="format version 2"):
        Network.load(path)
    np.savez(path, format_version=1, row_view_0=R.astype(object), **arrays)
    with pytest.raises(ValueError, match="pickle"):
        Network.load(path)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(ValueError, match="not a readable saved network"):
        Network.load(path)


def test_a_network_needs_only_numpy():
    code = (
        "import sys, mirlink; mirlink.datasets.load('example');"
        "assert not {'pandas', 'scipy', 'pooch', 'psutil'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
