"""Install a stage of requirements.txt when one of its modules is first imported.

run_graphsum.sh copies this into its environment, where every Python loads it on starting: workers
and notebooks too. An environment made by `pip install .` has everything, and lacks it.
"""

import os
import sys

STATE = f"{sys.prefix}/.graphsum"


def read(name: str) -> str:
    try:  # not pathlib, whose import would slow every start
        with open(f"{STATE}/{name}", encoding="utf-8", errors="surrogateescape") as file:  # noqa: PTH123
            return file.read()
    except FileNotFoundError:
        return ""


class Installer:
    """It comes before the other finders, which would find a package that is half installed."""

    def __init__(self) -> None:
        lines = read("requirements.txt").splitlines()
        headings = [line.split()[2:] for line in lines if line.startswith("# stage ")]
        self.stages = {name: stage.rstrip(":") for stage, *names in headings for name in names}

    def find_spec(self, name: str, *_: object) -> None:
        stage = self.stages.get(name)
        if stage and not read(f"stage-{stage}"):
            import importlib
            import subprocess

            script = os.environ.get("GRAPHSUM_SCRIPT") or read("script").rstrip("\n")
            environment = os.environ | {"GRAPHSUM_VENV": sys.prefix}
            if subprocess.run(["sh", script, "install", stage], env=environment).returncode:
                raise SystemExit(1)  # the script has said why
            importlib.invalidate_caches()


if "GRAPHSUM_INSTALLING" not in os.environ:
    sys.meta_path.insert(0, Installer())
