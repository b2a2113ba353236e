"""The processor."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

CGROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """Those that the process may run on, or as many as a container's quota pays for."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *(max(1, round(quota)) for quota in _quotas())])


def _quotas() -> Iterator[float]:
    """In cores: those of the process's control group and its parents, in version 2 or 1."""
    own = re.findall(r"^0::/(.*)", _text(Path("/proc/self/cgroup")), re.MULTILINE)
    group = Path(*own)
    limits = [_text(CGROUPS / folder / "cpu.max") for folder in (group, *group.parents)]
    limits.append(" ".join(_text(CGROUPS / f"cpu/cpu.cfs_{n}_us") for n in ("quota", "period")))
    for limit in limits:
        if found := re.fullmatch(r"(\d+)\s+(\d+)\s*", limit):
            yield int(found[1]) / int(found[2])


def _text(path: Path) -> str:
    return path.read_text() if os.access(path, os.R_OK) else ""


def cpu_description() -> str:
    """The first core's entry in /proc/cpuinfo; empty where there is none."""
    return _text(Path("/proc/cpuinfo")).partition("\n\n")[0]
