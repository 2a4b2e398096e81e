"""How the package shares a process, and the examples that the manual shows."""

import re
import signal
import subprocess
import sys
import threading

import nbclient
import nbformat
import pytest
from conftest import QUICK, ROOT, houses

from architope import ArchitopeRegressor


def test_import_loads_no_libtorch():
    code = "import architope; assert 'libtorch' not in open('/proc/self/maps').read()"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("order", ["before", "after"])
def test_other_libraries_may_be_imported(order, tmp_path):
    subprocess.run(
        [sys.executable, ROOT / "tests/python/installed.py", order], cwd=tmp_path, check=True
    )


def test_ctrl_c_stops_a_fit_that_lets_other_threads_run():
    started = threading.Event()
    estimator = ArchitopeRegressor(candidates=[{"epochs": 1_000_000}], verbose=True)

    def interrupt():
        started.wait()
        signal.raise_signal(signal.SIGINT)

    class Terminal:
        def write(self, _):
            started.set()

        def flush(self):
            pass

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sys, "stderr", Terminal())
        estimator.fit(*houses())
    assert not hasattr(estimator, "n_features_in_")


def test_progress_shows_only_when_asked_or_in_a_terminal(capsys):
    ArchitopeRegressor(**QUICK).fit(*houses())
    assert capsys.readouterr().err == ""
    ArchitopeRegressor(verbose=True, **QUICK).fit(*houses())
    assert "s so far" in capsys.readouterr().err


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_of_a_page_runs(page, tmp_path):
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    assert blocks
    subprocess.run([sys.executable, "-c", "".join(blocks)], cwd=tmp_path, check=True)


def test_the_notebook_runs_and_shows_its_report(tmp_path):
    notebook = nbformat.read(ROOT / "examples/prices.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("<iframe" in output.get("data", {}).get("text/html", "") for output in outputs)
