"""The command `architope`, where pip installed it."""

import os
import sys
from pathlib import Path


def main() -> None:
    package = Path(__file__).parent
    gpu_library = package.parent / "torch" / "lib" / "libtorch.so"
    # The command starts sooner without CUDA, so that is loaded only where it is asked for.
    if any(word.endswith("cuda") for word in sys.argv[1:]) and gpu_library.exists():
        os.environ["LD_PRELOAD"] = str(gpu_library)
    os.execv(package / "architope", ["architope", *sys.argv[1:]])
