"""Each program named on the command line must complete a matrix as Python does."""

import io
import subprocess
import sys

import numpy as np

import mirlink
from mirlink.models.completion import network_matrix

matrix = network_matrix(mirlink.datasets.generate(30, 40))
expected = mirlink.complete(matrix).matrix
text = " ".join(map(repr, [*matrix.shape, *matrix.ravel().tolist()]))
for program in sys.argv[1:]:
    printed = subprocess.run(program, input=text, stdout=subprocess.PIPE, text=True, check=True)
    np.testing.assert_allclose(np.loadtxt(io.StringIO(printed.stdout)), expected, atol=1e-8)
    print(program, "gives Python's scores")
