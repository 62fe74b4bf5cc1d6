import subprocess
import sys

SCRIPT = """
from joblib import Parallel, delayed

def compile_two():
    import numba
    import pgmpy_ldbn._compile

    for function in (lambda: 1, lambda: 2):
        function.__module__ = "pgmpy_ldbn._compile"
        numba.njit(function)()

Parallel(2)(delayed(compile_two)() for _ in range(2))
compile_two()
"""


def test_compiling_is_announced_once_even_with_worker_processes():
    run = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    assert run.stderr.count("compiling kernels") == 1
