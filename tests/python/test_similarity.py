import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from mirlink import Network, similarity

SMILES = ["CCO", "CCCO", "c1ccccc1O", "CC(=O)Oc1ccccc1C(=O)O", "O=c1[nH]cc(F)c(=O)[nH]1"]


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, sparse.csr_array, pd.DataFrame])
def test_gip_matches_its_definition(form):
    profiles = np.random.default_rng(0).random((30, 12)) < 0.2
    expected = np.exp(-cdist(profiles, profiles, "sqeuclidean") / profiles.sum(axis=1).mean())
    kernel = similarity.gip(form(profiles))
    np.testing.assert_allclose(kernel, expected, atol=1e-14)
    assert (kernel == kernel.T).all()


def test_gip_without_associations_is_the_identity():
    assert (similarity.gip(np.zeros((3, 2))) == np.eye(3)).all()


def test_gip_names_a_cell_that_is_not_finite():
    with pytest.raises(ValueError, match=r"profiles\[1, 2\] is nan"):
        similarity.gip([[0, 1, 0], [1, 0, np.nan]])


def test_a_side_without_similarity_gets_gip_of_the_networks_own_pairs():
    network = Network(np.ones((2, 3)), np.eye(2)).with_associations([[1, 0, 0], [1, 1, 0]])
    rows, cols = similarity.side_similarities(network)
    assert (rows == np.eye(2)).all()
    np.testing.assert_allclose(cols, np.exp(-np.array([[0, 1, 2], [1, 0, 1], [2, 1, 0]])))


@pytest.mark.parametrize("items", [1, 40, 600])
def test_jaccard_matches_scipy_on_common_and_rare_terms(items):
    members = np.random.default_rng(items).random((items, 120)) < np.geomspace(0.9, 0.002, 120)
    result = similarity.jaccard([[*np.flatnonzero(line)] * 2 for line in members])
    np.testing.assert_allclose(result, 1 - cdist(members, members, "jaccard"), atol=1e-15)


def test_named_sets_give_a_labelled_table_and_empty_ones_match_nothing():
    table = similarity.jaccard({"b": {"rash", "nausea"}, "a": ["rash"], "c": [], "d": []})
    network = Network(np.eye(4), table, row_names=list("abcd"))
    expected = np.eye(4)
    expected[0, 1] = expected[1, 0] = 0.5
    assert (network.row_similarity == expected).all()


def test_a_string_is_not_taken_for_a_set_of_letters():
    with pytest.raises(TypeError, match=r"sets\['a'\] is 'rash'"):
        similarity.jaccard({"a": "rash"})


def test_too_many_items_are_refused():
    with pytest.raises(ValueError, match="limit of 20,000"):
        similarity.jaccard([[]] * 20_001)


def test_functional_is_the_best_match_average():
    rng = np.random.default_rng(1)
    genes = [f"G{number}" for number in range(15)]
    terms = {gene: set(rng.choice(8, 3)) for gene in genes}
    sets = [set(rng.choice(genes, size).tolist()) for size in (1, 2, 4, 7, 7)]

    def best_matches(first, second):
        alike = [
            [len(terms[a] & terms[b]) / len(terms[a] | terms[b]) for b in second] for a in first
        ]
        return np.concatenate([np.max(alike, axis=0), np.max(alike, axis=1)]).mean()

    expected = [[best_matches(first, second) for second in sets] for first in sets]
    shuffled = similarity.jaccard(terms).sample(frac=1, random_state=0)
    np.testing.assert_allclose(similarity.functional(sets, shuffled), expected)
    np.testing.assert_allclose(similarity.functional(sets, gene_annotations=terms), expected)


def test_an_unlisted_gene_matches_itself_alone_and_is_reported():
    genes = pd.DataFrame([[1, 0.5], [0.5, 1]], index=["A", "B"], columns=["A", "B"])
    with pytest.warns(UserWarning, match="'X'"):
        result = similarity.functional([["a", "X"], ["B", "X"], []], genes)
    assert result.tolist() == [[1, 0.75, 0], [0.75, 1, 0], [0, 0, 1]]
    with pytest.raises(ValueError, match="none of the genes"):
        similarity.functional([["X"]], genes)


def test_sequences_are_compared_whole_and_by_seed():
    let_7a, let_7b = "UGAGGUAGUAGGUUGUAUAGUU", "tgaggtagta ggttgtgtggtt"
    sequences = [let_7a, let_7b, let_7a[:-2], "AGAGGUAC" + let_7a[8:]]
    np.testing.assert_allclose(similarity.sequence(sequences)[0], [1, *[20 / 22] * 3])
    seeds = similarity.sequence([let_7a], "seed", against=sequences)
    np.testing.assert_allclose(seeds, [[1, 1, 1, 6 / 7]])


@pytest.mark.parametrize(
    ("text", "message"),
    [("UGAGGUAGXA", "'X' at position 9"), ("UGAG", "4 nucleotides"), (None, "not a sequence")],
)
def test_a_bad_sequence_is_named(text, message):
    with pytest.raises(ValueError, match=rf"sequences\['m'\].*{message}"):
        similarity.sequence({"m": text})


@pytest.mark.parametrize("method", ["morgan", "rdkit", "maccs"])
def test_fingerprint_similarity_matches_rdkits_own(method):
    from rdkit import Chem, DataStructs
    from rdkit.Chem import MACCSkeys, rdFingerprintGenerator

    fingerprint = {
        "morgan": rdFingerprintGenerator.GetMorganGenerator(radius=2).GetFingerprint,
        "rdkit": Chem.RDKFingerprint,
        "maccs": MACCSkeys.GenMACCSKeys,
    }[method]
    prints = [fingerprint(Chem.MolFromSmiles(text)) for text in SMILES]
    expected = np.array([DataStructs.BulkTanimotoSimilarity(one, prints) for one in prints])
    np.testing.assert_allclose(similarity.chemical(SMILES, method), expected)
    some = similarity.chemical(SMILES[:2], method, against=SMILES)
    np.testing.assert_allclose(some, expected[:2])


def test_common_substructure_counts_shared_atoms():
    result = similarity.chemical([*SMILES[:4], "OCC", "[Li]"], "mcs")
    assert (result[0, 1], result[2, 3], result[0, 4], result[0, 5]) == (3 / 4, 7 / 13, 1, 0)
    assert (result == result.T).all()


@pytest.mark.parametrize("text", ["C1CC", "", "CC O", "CCÖ", None])
def test_bad_smiles_are_named_and_rdkit_stays_silent(text, capfd):
    with pytest.raises(ValueError, match=r"smiles\[1\].*not valid SMILES"):
        similarity.chemical(["CCO", text])
    assert capfd.readouterr().err == ""
