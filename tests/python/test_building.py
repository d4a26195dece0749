import numpy as np
import pandas as pd
import pytest

from mirlink import Network, datasets, similarity
from mirlink.building import add_mirnas, add_molecules, build

SMILES = {"Ethanol": "CCO", "Phenol": "c1ccccc1O", "Aspirin": "CC(=O)Oc1ccccc1C(=O)O"}
SEQUENCES = {
    "hsa-miR-21-5p": "UAGCUUAUCAGACUGAUGUUGA",
    "hsa-miR-21-3p": "CAACACCAGUCGAUGGGCUGU",
    "hsa-let-7a-5p": "UGAGGUAGUAGGUUGUAUAGUU",
    "mmu-let-7a-5p": "UGAGGUAGUAGGUUGUAUAGUU",
}
PAIRS = [("Ethanol", "hsa-miR-21-5p"), ("Phenol", "hsa-let-7a-5p"), ("Aspirin", "hsa-miR-21-3p")]


def table(rows, header="", separator=","):
    return header + "".join(separator.join(row) + "\n" for row in rows)


def pairs_of(network):
    rows, cols = network.associations.nonzero()
    return [(network.row_names[i], network.col_names[j]) for i, j in zip(rows, cols, strict=True)]


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return tmp_path / name

    return write


@pytest.fixture
def files(write):
    species = {"hsa": "Homo sapiens", "mmu": "Mus musculus"}
    fasta = (
        f">{name} MIMAT{number} {species[name[:3]]} {name[4:]}\n{bases[:9]}\n{bases[9:]}\n"
        for number, (name, bases) in enumerate(SEQUENCES.items(), 1)
    )
    smiles = [(name, str(cid), text) for cid, (name, text) in enumerate(SMILES.items(), 101)]
    smiles += [("Broken", "900", "C1CC"), ("Other", "200", "CCCCN")]
    return {
        "records": write("pairs.csv", table(PAIRS, "molecule,miRNA\n")),
        "smiles": write("smiles.csv", table(smiles, "name,CID,SMILES\n")),
        "sequences": write("mature.fa", "".join(fasta)),
    }


def test_every_record_of_an_export_is_accounted_for(files, write):
    human, up = "Homo sapiens ", "up-regulated"
    expected = {
        ("miR-21", "MIMAT1", "Ethanol", "101", human, up): "kept",
        ("miR-21-5p", "NULL", "Äthanol", "101", "homo sapiens", up): "repeats a kept pair",
        ("let-7a", "NULL", "Ethanol ", "NULL", human, "up-regualted"): "kept",
        ("miR-21-3p", "MIMAT3", "Phenol", "102", human, up): "kept",
        ("let-7a", "MIMAT4", "Phenol", "102", "Mus musculus", up): "species is not Homo sapiens",
        ("let-7a", "MIMAT3", "Phenol", "102", human, "down-regualted"): "direction is not up",
        ("let-7a", "MIMAT3", "Phenol", "102", human, "NULL"): "direction is not stated",
        ("let-7a", "MIMAT3", "Extract", "NULL", human, up): "molecule has no PubChem CID",
        ("let-7a", "MIMAT3", "Unlisted", "555", human, up): "molecule has no SMILES",
        ("let-7a", "MIMAT3", "Broken", "900", human, up): "molecule's SMILES is not valid",
        ("miR-9", "Dead entry", "Phenol", "102", human, up): "miRNA is not among the sequences",
        ("miR-21", "NULL", "Phenol", "102", human, up): (
            "miRNA's name does not say which arm (-5p or -3p)"
        ),
        ("", "NULL", "Phenol", "102", human, up): "no miRNA is named",
    }
    header = "miRNA\tmiRBase\tsmall melocule\tCID\tSpecies\tExpression pattern of miRNA\t\n"
    files["records"] = write("export.txt", table(expected, header, "\t"), "cp1252")
    built = build(**files, direction="up")
    assert built.records["outcome"].tolist() == list(expected.values())
    assert built.records["line"].tolist() == list(range(2, 15))
    assert built.account["records"].sum() == len(expected)
    assert pairs_of(built.network) == [
        ("Ethanol", "hsa-miR-21-5p"),
        ("Ethanol", "hsa-let-7a-5p"),
        ("Phenol", "hsa-miR-21-3p"),
    ]
    assert pairs_of(build(**files, species="mouse").network) == [("Phenol", "mmu-let-7a-5p")]
    assert build(**files, direction="up", keep_unmatched=True).network.associations.sum() == 8


def test_without_sequences_an_accession_joins_the_names_that_can_be_one_mirna(write):
    names = ["miR-21", "miR-21-5p", "miR-21-5p", "miR-22", "miR-9-5p", "miR-9-3p"]
    rows = [(f"drug {at}", name, f"MIMAT{at // 4}") for at, name in enumerate(names)]
    network = build(write("pairs.csv", table(rows, "drug,miRNA,miRBase\n"))).network
    assert [mirna for _, mirna in pairs_of(network)] == ["miR-21-5p", *names[1:]]


def test_dragged_cids_are_one_molecule_but_namesakes_stay_apart(write):
    cids = [("ATRA", "10"), ("ATRA", "11"), ("ATRA", "12"), ("Isomer", "20"), ("Isomer", "21")]
    rows = [(name, cid, f"miR-{cid}") for name, cid in cids]
    network = build(write("pairs.csv", table(rows, "drug,CID,miRNA\n"))).network
    assert network.row_names == ["ATRA", "Isomer (CID 20)", "Isomer (CID 21)"]
    assert list(network.metadata["cids"].values()) == ["10", "20", "21"]
    assert network.row_similarity is network.col_similarity is None


@pytest.mark.parametrize("records", ["drug,miRNA\n1,miR-1\n", "drug,CID,miRNA\nx,2,miR-1\n"])
def test_a_laboratorys_own_numbers_are_not_taken_for_cids(write, records):
    smiles = write("smiles.csv", "name,CID,SMILES\n2,1,CCN\n1,2,CCO\n")
    assert build(write("pairs.csv", records), smiles=smiles).network.row_structures == ("CCO",)


@pytest.mark.parametrize(
    "text",
    [
        table(PAIRS),
        table([(mirna.upper(), name) for name, mirna in PAIRS], separator="\t"),
        table([(*pair, "miRNA") for pair in PAIRS]),
        table(PAIRS, "miR-21 screen;2024\n\nCompound name;microRNA\n", ";"),
        table([*((*pair, "1") for pair in PAIRS), ("Ethanol", "hsa-let-7a-5p", "0")]),
        table([(str(at), *pair) for at, pair in enumerate(PAIRS)], ",drug,miRNA\n"),
    ],
    ids=["bare", "swapped", "type column", "title", "zeros", "numbered"],
)
def test_a_table_of_pairs_is_read_as_people_save_it(files, write, text):
    files["records"] = write("saved.txt", text)
    column = "1" if "miRNA\n" in text.splitlines(True)[-1] else None
    assert pairs_of(build(**files, molecule_column=column).network) == PAIRS


def test_one_workbook_may_hold_pairs_smiles_and_sequences(files, tmp_path):
    rows = [(name, SMILES[name], mirna, SEQUENCES[mirna]) for name, mirna in PAIRS]
    frame = pd.DataFrame(rows, columns=["Stoff", "Canonical SMILES", "miRNA", "Sequence"])
    frame.to_excel(tmp_path / "all.xlsx", index=False)
    network, expected = build(tmp_path / "all.xlsx").network, build(**files).network
    assert pairs_of(network) == PAIRS
    assert (network.row_similarity == expected.row_similarity).all()
    assert (network.col_similarity == expected.col_similarity).all()


def test_views_fuse_over_those_that_know_a_pair(files, write):
    network = build(
        **files,
        molecule_annotations=write(
            "side.csv", "PMID,drug,Side effects\n7,CID:101,rash; Fever.\n8,phenol,fever\n"
        ),
        mirna_annotations=write("ill.csv", ",gout,flu\nhsa-mir-21,1,1\nlet-7a,0,1\n"),
    ).network
    rows = similarity.chemical(list(SMILES.values()))
    rows[0, 1] = rows[1, 0] = (rows[0, 1] + 0.5) / 2
    np.testing.assert_allclose(network.row_similarity, rows)
    bases = [SEQUENCES[name] for name in network.col_names]
    diseases = np.array([[1, 0.5, 1], [0.5, 1, 0.5], [1, 0.5, 1]])
    cols = (similarity.sequence(bases) + similarity.sequence(bases, "seed") + diseases) / 3
    np.testing.assert_allclose(network.col_similarity, cols)


@pytest.mark.parametrize(
    ("argument", "text"),
    [
        ("gene_similarity", ",TP53,EGFR\nTP53,1,0.5\nEGFR,0.5,1\n"),
        ("gene_similarity", "TP53,EGFR,0.5\nTP53,TP53,1\nEGFR,EGFR,1\n"),
        ("gene_annotations", "gene,term\nTP53,GO:1\nTP53,GO:2\nEGFR,GO:2\n"),
    ],
)
def test_targets_give_a_functional_view(files, write, argument, text):
    targets = write("targets.csv", "Ethanol,TP53\nPhenol,TP53\nPhenol,EGFR\nAspirin,egfr\n")
    built = build(
        files["records"], molecule_targets=targets, **{argument: write("genes.csv", text)}
    )
    np.testing.assert_allclose(built.network.row_similarity[0], [1, 2.5 / 3, 0.5])


def test_candidates_without_records_are_added_on_request(files, write):
    files["records"] = write("one.csv", "Phenol,miR-21-3p\n")
    network = build(**files, all_molecules=True, all_mirnas=True).network
    assert network.row_names == ["Phenol", "Ethanol", "Aspirin", "Other"]
    assert network.col_names == ["hsa-miR-21-3p", "hsa-miR-21-5p", "hsa-let-7a-5p"]


@pytest.mark.parametrize(
    ("argument", "text", "message"),
    [
        ("smiles", "name,smiles\nEthanol,CCO\nEthanol,CCC\n", "line 2.*line 3.*different SMILES"),
        ("smiles", "name,smiles\nWater,O\n", "none of the records.*3 molecule has no SMILES"),
        ("sequences", ">a\nACGUACGUA\n\n>b\nACGUXCGUA\n", "line 4: the sequence of b has 'X'"),
        ("records", "x,y,miRNA\na,b,miR-1\n", "--molecule-column"),
        ("records", "molecule,miRNA\n", "no records"),
        ("molecule_annotations", "Water,wet\nIron,hard\n", "annotates nothing"),
        ("molecule_annotations", "Ethanol,rash,often\n", "which column.*holds the terms"),
        ("molecule_annotations", "drug,term\n", "no records"),
        ("mirna_targets", "miR-21,TP53\n", "--gene-similarity"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(files, write, argument, text, message):
    with pytest.raises(ValueError, match=message):
        build(**files | {argument: write("bad.txt", text)})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"species": "Homo sapien"}, "did you mean 'Homo sapiens'"),
        ({"direction": "up"}, "no column 'direction'"),
        ({"direction": "left"}, "up or down"),
        ({"chemical": "ecfp"}, "morgan"),
        ({"mirna_column": "7"}, "its headings are"),
    ],
)
def test_a_bad_option_is_refused(files, options, message):
    with pytest.raises(ValueError, match=message):
        build(**files, **options)


@pytest.mark.parametrize("method", ["morgan", "mcs"])
def test_adding_to_a_saved_network_equals_building_with_the_newcomers(files, write, method):
    options = {"chemical": method, "molecule_annotations": write("s.csv", "Ethanol,a\nPhenol,a\n")}
    files["records"] = write("some.csv", table(PAIRS[:2]))
    saved = files["records"].with_suffix(".npz")
    build(**files, **options).network.save(saved)
    grown = add_molecules(Network.load(saved), {"Aspirin": SMILES["Aspirin"], "Other": "CCCCN"})
    grown = add_mirnas(grown, {"hsa-miR-21-3p": SEQUENCES["hsa-miR-21-3p"]})
    whole = build(**files, **options, all_molecules=True, all_mirnas=True).network
    assert (grown.row_names, grown.col_names) == (whole.row_names, whole.col_names)
    for part in ("associations", "row_similarity", "col_similarity"):
        np.testing.assert_array_equal(getattr(grown, part), getattr(whole, part))


def test_a_newcomer_that_cannot_be_ranked_fairly_is_refused_or_flagged(files):
    network = build(**files).network
    with pytest.raises(ValueError, match="already has 'ethanol'"):
        add_molecules(network, {"ethanol": "CCCO"})
    with pytest.raises(ValueError, match="not built from structures"):
        add_molecules(datasets.load("example"), {"new": "CCCO"})
    with pytest.raises(ValueError, match="build it again"):
        add_molecules(network.with_similarities(np.eye(3), None), {"new": "CCCO"})
    with pytest.warns(UserWarning, match="cannot be told from 'Ethanol'"):
        add_molecules(network, {"new": "OCC"})
    with pytest.warns(UserWarning, match="like nothing"):
        add_molecules(network, {"new": "[Li]"})


def test_the_real_export_is_accounted_for(data_dir):
    raw = datasets.sm2mir_files()
    built = build(raw.records, smiles=raw.smiles, sequences=raw.sequences)
    counts = built.network.metadata["account"]
    assert sum(counts.values()) == 4_989
    assert counts["species is not Homo sapiens"] == 4_989 - 2_891
    assert counts["molecule has no PubChem CID"] == 534
    assert counts["kept"] == built.network.associations.sum()
    kept = built.records.query("row != ''")
    assert set(kept.query("miRNA == 'miR-324-3p'")["column"]) == {"hsa-miR-324-3p"}
    assert set(kept.query("molecule == 'Adriamycin'")["row"]) <= {"Doxorubicin"}
    assert [name for name in built.network.row_names if "ATRA" in name] == [
        "All-trans-retinoic acid (ATRA)"
    ]
    assert (
        "direction is not stated"
        not in build(raw.records, direction="up").network.metadata["account"]
    )
