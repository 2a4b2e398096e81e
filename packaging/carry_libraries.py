"""Makes a wheel stand alone: carry_libraries.py WHEEL FOLDER, in the environment that built it.

Each library that it needs is copied in under a name of its own, so that it cannot be mistaken for
another package's. auditwheel does the same, but refuses a libstdc++ as new as GCC 16's.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PREFIX = Path(sys.prefix)
OLDEST_GLIBC = 28
# PyTorch brings an OpenMP runtime, and a process should have one.
FROM_TORCH = {"libtorch_cpu.so", "libc10.so", "libgomp.so.1"}
# The first would load CUDA, and the others are inside PyPI's libtorch_cpu.
NOT_NEEDED = r"libtorch\.so|libmkl.*|libomp\.so"
COMPILED_IN = {"nlohmann_json", "cxxopts", "indicators"}
SEARCHED = "$ORIGIN:$ORIGIN/../architope.libs:$ORIGIN/../torch/lib"


def run(*words: object) -> str:
    return subprocess.check_output(list(map(str, words)), text=True)


def tool(name: str) -> str:
    return run("gcc", f"-print-prog-name={name}").strip()


def is_carried(name: str, user: Path) -> bool:
    if name == "libgcc_s.so.1":
        # Highway needs a routine that an old one lacks. Exceptions still go through the system's,
        # which is loaded first.
        return user.name.startswith("libhwy")
    return name not in FROM_TORCH and (PREFIX / "lib" / name).exists()


def carry(binary: Path, folder: Path) -> None:
    """Points it to copies in `folder` of the libraries that it needs, and those to theirs."""
    versions = re.findall(r"GLIBC_2\.(\d+)", run(tool("readelf"), "--version-info", binary))
    if max(map(int, versions), default=0) > OLDEST_GLIBC:
        sys.exit(f"{binary.name} needs a glibc later than 2.{OLDEST_GLIBC}.")
    run("patchelf", "--force-rpath", "--set-rpath", SEARCHED, binary)
    for name in run("patchelf", "--print-needed", binary).split():
        if re.fullmatch(NOT_NEEDED, name):
            run("patchelf", "--remove-needed", name, binary)
        elif is_carried(name, binary):
            copy = folder / name.replace(".so", "-architope.so")
            run("patchelf", "--replace-needed", name, copy.name, binary)
            if not copy.exists():
                run(tool("strip"), "--strip-unneeded", PREFIX / "lib" / name, "-o", copy)
                run("patchelf", "--set-soname", copy.name, copy)
                carry(copy, folder)


def copy_licences(libraries: Path, folder: Path) -> None:
    """Those of the conda packages that the libraries and the compiled-in headers came from."""
    carried = {f"lib/{path.name.replace('-architope', '')}" for path in libraries.iterdir()}
    lines = []
    for record in sorted(PREFIX.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if package["name"] in COMPILED_IN or carried & set(package["files"]):
            texts = Path(package["extracted_package_dir"], "info/licenses")
            if texts.exists():
                shutil.copytree(texts, folder / package["name"])
            for name in package["files"]:
                if name.startswith("share/licenses/"):
                    (folder / package["name"]).mkdir(exist_ok=True)
                    shutil.copy(PREFIX / name, folder / package["name"])

            lines.append(f"{package['name']} {package['version']}: {package['license']}\n")
    nanobind = next(PREFIX.glob("lib/python*/site-packages/nanobind-*/**/LICENSE"))
    shutil.copy(nanobind, folder / "nanobind.txt")
    (folder / "README.txt").write_text(
        "The wheel carries these packages of conda-forge, as libraries that you may replace.\n"
        "Each one's feedstock has its source.\n\n" + "".join(lines)
    )


def main(wheel: Path, out: Path, work: Path) -> None:
    run("wheel", "unpack", wheel, "--dest", work)
    root = next(work.iterdir())
    (libraries := root / "architope.libs").mkdir()
    for binary in [*root.glob("architope/*.so"), root / "architope/architope"]:
        carry(binary, libraries)
        # Two C++ libraries cannot each keep their own locales in one process. So the system's,
        # which PyTorch uses, is searched first, and the carried one adds only what that lacks.
        run("patchelf", "--add-needed", "libstdc++.so.6", binary)
    record = next(root.glob("*.dist-info"))
    copy_licences(libraries, record / "licenses")
    tags = (record / "WHEEL").read_text()
    (record / "WHEEL").write_text(tags.replace("-linux_", f"-manylinux_2_{OLDEST_GLIBC}_"))
    out.mkdir(exist_ok=True)
    print(run("wheel", "pack", root, "--dest-dir", out), end="")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch))
