"""The wall time, CPU time and peak memory of one command."""

import subprocess
import sys
from dataclasses import dataclass

# A child's peak memory starts from its parent's, so a bare interpreter launches the command.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float


def measure(*command: object) -> Cost:
    output = subprocess.check_output([sys.executable, "-S", "-c", LAUNCHER, *map(str, command)])
    return Cost(*map(float, output.split()[-3:]))
