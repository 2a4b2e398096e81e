"""Makes a wheel stand alone: carry_libraries.py WHEEL FOLDER, in the environment that built it.

auditwheel copies in the libraries that it needs, but for those of PyTorch, which pip installs. It
leaves libstdc++ to the system, whose own may be too old, so that one first gets another name.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

PREFIX = Path(sys.prefix)
# PyTorch brings an OpenMP runtime, and a process should have one.
FROM_TORCH = {"libtorch_cpu.so", "libc10.so", "libgomp.so.1"}
# The first would load CUDA, and the others are inside PyPI's libtorch_cpu.
NOT_NEEDED = r"libtorch\.so|libmkl.*|libomp\.so"
FROM_SYSTEM = {"libgcc_s.so.1", "libz.so.1"}
OWN_CXX = "libstdc++-architope.so.6"


def run(*words: object) -> str:
    return subprocess.check_output(list(map(str, words)), text=True)


def detach(binary: Path, stage: Path) -> None:
    """Cuts its ties to the environment, and does the same for a copy of each library it needs."""
    run("patchelf", "--set-rpath", "$ORIGIN", binary)
    for name in run("patchelf", "--print-needed", binary).split():
        source, copy = PREFIX / "lib" / name, stage / name
        if re.fullmatch(NOT_NEEDED, name):
            run("patchelf", "--remove-needed", name, binary)
            continue
        if name == "libstdc++.so.6":
            run("patchelf", "--replace-needed", name, OWN_CXX, binary)
            copy = stage / OWN_CXX
        if source.exists() and not copy.exists() and name not in FROM_TORCH | FROM_SYSTEM:
            shutil.copy(source, copy)
            run(PREFIX / "bin/strip", "--strip-unneeded", copy)
            run("patchelf", "--set-soname", copy.name, copy)
            detach(copy, stage)


def copy_licences(stage: Path, folder: Path) -> None:
    """Those of the conda packages that the libraries, and the compiled-in headers, came from."""
    carried = {f"lib/{path.name}" for path in stage.iterdir()} | {"lib/libstdc++.so.6"}
    headers = {"nlohmann_json", "cxxopts", "indicators"}
    lines = []
    for record in sorted(PREFIX.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if package["name"] in headers or carried & set(package["files"]):
            texts = Path(package["extracted_package_dir"], "info/licenses")
            if texts.exists():
                shutil.copytree(texts, folder / package["name"])
            lines.append(f"{package['name']} {package['version']}: {package['license']}\n")
    nanobind = next(PREFIX.glob("lib/python*/site-packages/nanobind-*/**/LICENSE"))
    shutil.copy(nanobind, folder / "nanobind.txt")
    (folder / "README.txt").write_text(
        "This wheel carries these packages of conda-forge, as shared libraries that you may replace.\n"
        "Each one's feedstock has its source.\n\n" + "".join(lines)
    )


def repack(wheel: Path, folder: Path, out: Path, change: Callable[[Path], None]) -> Path:
    run(sys.executable, "-m", "wheel", "unpack", wheel, "--dest", folder)
    change(root := next(folder.iterdir()))
    out.mkdir(parents=True, exist_ok=True)
    run(sys.executable, "-m", "wheel", "pack", root, "--dest-dir", out)
    return max(out.glob("*.whl"), key=os.path.getmtime)


def binaries(root: Path) -> list[Path]:
    return [*root.glob("architope/*.so"), root / "architope/architope"]


def main(wheel: Path, out: Path, work: Path) -> None:
    (stage := work / "libraries").mkdir()

    def detach_all(root: Path) -> None:
        for binary in binaries(root):
            detach(binary, stage)
        copy_licences(stage, next(root.glob("*.dist-info")) / "licenses")

    def point_to_torch(root: Path) -> None:
        for binary in [*binaries(root), *root.glob("architope.libs/*")]:
            paths = "$ORIGIN:$ORIGIN/../architope.libs:$ORIGIN/../torch/lib"
            run("patchelf", "--force-rpath", "--set-rpath", paths, binary)

    detached = repack(wheel, work / "first", work / "detached", detach_all)
    excluded = [word for name in sorted(FROM_TORCH) for word in ("--exclude", name)]
    repair = ["repair", "--plat", "manylinux_2_28_x86_64", "--only-plat", "-w", work / "repaired"]
    run("env", f"AUDITWHEEL_LD_LIBRARY_PATH={stage}", "auditwheel", *repair, *excluded, detached)
    print(repack(next(work.glob("repaired/*.whl")), work / "second", out, point_to_torch))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch))
