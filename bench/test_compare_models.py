"""The comparison's command, on its cheapest runs."""

import os
import shutil

import pytest

import compare_models
import mirlink


def test_it_fills_the_page_and_resumes(tmp_path, capsys):
    if not os.environ.get("MIRLINK_DATA"):
        pytest.skip("needs the public data: set MIRLINK_DATA to its folder")
    page = shutil.copyfile(compare_models.ROOT / "docs" / "models.md", tmp_path / "models.md")
    chosen = "--models degree --datasets nr --protocols kfold --seeds 1 --jobs 1"
    arguments = [*chosen.split(), "--results", str(tmp_path), "--page", str(page)]
    compare_models.main(arguments)
    written = page.read_text(encoding="utf-8")
    report = mirlink.cross_validate(mirlink.Degree(), mirlink.datasets.load("nr"), n_jobs=1)
    assert f"**{report.metrics['auc']:.4f}**".replace("0.", ".") in written
    assert capsys.readouterr().err

    compare_models.main(arguments)
    assert not capsys.readouterr().err
    assert page.read_text(encoding="utf-8") == written
