"""Runs clang-tidy on the units of a GCC build, so that headers are parsed once a folder."""

import argparse
import json
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

TOOLS = Path(sys.executable).parent


class Unit(NamedTuple):
    file: str
    flags: list[str]
    header: str  # What GCC precompiles for it, or "".


def read_unit(entry: dict[str, str], more: list[str]) -> Unit:
    command = entry["command"].split(" -o ")[0]
    header = re.search(r" -include (\S*cmake_pch.hxx)", command)
    command = re.sub(r" -include \S*cmake_pch.hxx| -Werror| -x c\+\+-header", "", command)
    return Unit(entry["file"], shlex.split(command)[1:] + more, header[1] if header else "")


def precompile(unit: Unit) -> None:
    """Clang cannot read GCC's precompiled header, and LibTorch is most of each unit."""
    clang = [str(TOOLS / "clang-22"), "--driver-mode=g++", *unit.flags]
    source = ["-w", "-fpch-instantiate-templates", "-xc++-header", unit.header]
    subprocess.run([*clang, *source, "-o", unit.header + ".clang"], check=True)


def passes(unit: Unit) -> bool:
    started = time.monotonic()
    tidy = [str(TOOLS / "clang-tidy"), "--quiet", "--config-file=.clang-tidy", unit.file, "--"]
    header = ["-include-pch", unit.header + ".clang"] if unit.header else []
    result = subprocess.run([*tidy, *unit.flags, *header], capture_output=True, text=True)
    found = result.stdout + result.stderr if result.returncode else ""
    print(f"{found}clang-tidy {unit.file}: {time.monotonic() - started:.0f} s", flush=True)
    return result.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", default="", help="a pattern for the units' paths")
    parser.add_argument("build", type=Path)
    parser.add_argument("flags", nargs="*", help="further flags for Clang, after --")
    args = parser.parse_args()
    entries = json.loads((args.build / "compile_commands.json").read_text())
    # nanobind's own sources are compiled into the Python module.
    units = [read_unit(own, args.flags) for own in entries if "/nanobind/src/" not in own["file"]]
    headers = {unit.header: unit for unit in units if "cmake_pch" in unit.file}
    units = [u for u in units if "cmake_pch" not in u.file and re.search(args.only, u.file)]
    if not units:
        sys.exit(f"No unit's path matches {args.only}.")
    with ThreadPoolExecutor(args.jobs) as pool:
        list(pool.map(precompile, [headers[name] for name in {u.header for u in units} - {""}]))
        sys.exit(not all(list(pool.map(passes, units))))


if __name__ == "__main__":
    main()
