"""run_graphsum.sh, with stand-ins for Python, pip and nvidia-smi that install nothing."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from graphsum.commands import COMMANDS

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples/harbour-flood"
SHELL = shutil.which("dash") or shutil.which("sh")
TOOLS = "awk cat cmp cp dirname find grep ls mkdir mv readlink rm sed sleep tail"

# An installed package is a file in site-packages, which holds its version and its index.
PYTHON = r"""#!/bin/sh
packages=$(dirname "$0")/../lib/python3/site-packages
case "$1 $2 $3" in
    "-c "*) exec "$REAL_PYTHON" -S "$@" ;;
    "-m venv "*)
        echo venv >>"$CALLS"
        mkdir -p "$3/bin" "$3/lib/python3/site-packages"
        cp "$0" "$3/bin/python"
        : >"$3/pyvenv.cfg" ;;
    "-m pip uninstall") shift 3; for name; do rm -f "$packages/$name"; done ;;
    "-m pip index") [ -z "$OFFLINE" ] ;;
    "-m pip install")
        echo install "$5" >>"$CALLS"
        echo "Collecting packages"
        cat >/dev/null
        while [ -e "$CALLS.hold" ]; do sleep 0.02; done
        if [ -n "$PIP_FAILS" ]; then : >"$packages/half-a-package"; exit 1; fi
        if [ "$6" = -r ]; then pins=$(grep '^[a-z]' "$7" | sed 's/[; ].*//'); else pins=$6; fi
        for pin in $pins; do echo "${pin#*==}" $8 >"$packages/${pin%==*}"; done ;;
    "-m graphsum "* | "-m pytest "*)
        shift
        printf '%s\n' "$$" "$(pwd -P)" "$PYTHONPATH" "$@"
        cat
        exit "${STATUS:-0}" ;;
esac
"""
NVIDIA_SMI = r"""#!/bin/sh
echo nvidia-smi >>"$CALLS"
case $1:$CARDS in
    *:) echo "No devices were found"; exit 6 ;;
    -L:*) echo "GPU 0: a card" ;;
    *:unknown) echo 'Field "compute_cap" is not a valid field to query.'; exit 2 ;;
    *) echo "$CARDS" ;;
esac
"""
V100 = "7.0, 535.104.05"


class Machine:
    """A checkout with spaces in its path, and a PATH that holds only what the script may use."""

    def __init__(self, folder):
        self.folder = folder
        self.checkout, self.bin = folder / "my checkout", folder / "bin"
        self.venv, self.log = self.checkout / ".venv", folder / "calls"
        self.checkout.mkdir()
        self.bin.mkdir()
        self.log.touch()
        self.script = shutil.copy(ROOT / "run_graphsum.sh", self.checkout)
        shutil.copy(ROOT / "requirements.txt", self.checkout)
        for tool in TOOLS.split():
            (self.bin / tool).symlink_to(shutil.which(tool))
        self.add_program("python3", PYTHON)
        self.add_program("nvidia-smi", NVIDIA_SMI)

    def add_program(self, name, text):
        (self.bin / name).write_text(text)
        (self.bin / name).chmod(0o755)

    def start(self, *arguments, stdin=subprocess.DEVNULL, **variables):
        basics = {"PATH": self.bin, "CALLS": self.log, "REAL_PYTHON": sys.executable}
        return subprocess.Popen(
            [SHELL, self.script, *arguments],
            cwd=self.folder,
            env=basics | variables,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, status=0, **variables):
        process = self.start(*arguments, **variables)
        output, notes = process.communicate(timeout=60)
        assert process.returncode == status, notes
        return output.splitlines(), notes

    def install(self, *stages, **variables):
        return self.run("install", *stages, **variables)

    def start_until_pip_runs(self, *arguments):
        before = self.calls().count("install")
        self.log.with_suffix(".hold").touch()
        process = self.start(*arguments)
        while self.calls().count("install") == before:
            assert process.poll() is None
            time.sleep(0.01)
        return process

    def let_pip_finish(self):
        self.log.with_suffix(".hold").unlink()

    def calls(self):
        return self.log.read_text().split()

    def installed(self, pattern):
        found = self.venv.glob(f"lib/python3/site-packages/{pattern}")
        return {path.name: path.read_text().strip() for path in found}


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path.resolve())


def paddle_for(build):
    version = re.search(
        r"^paddlepaddle==(\S+)", (ROOT / "requirements.txt").read_text(), re.MULTILINE
    )[1]
    if build == "cpu":
        return {"paddlepaddle": version}
    return {
        "paddlepaddle-gpu": f"{version} https://www.paddlepaddle.org.cn/packages/stable/{build}/"
    }


@pytest.mark.parametrize(
    ("variables", "build"),
    [
        ({}, "cpu"),
        ({"CARDS": V100}, "cu118"),
        ({"CARDS": "7.0, 580.65.06"}, "cu118"),
        ({"CARDS": "7.5, 550.127.05"}, "cu126"),
        ({"CARDS": "9.0, 535.104.05"}, "cu126"),
        ({"CARDS": "10.0, 570.124.06"}, "cu129"),
        ({"CARDS": "8.0, 550.54.15\n7.0, 550.54.15"}, "cu118"),
        ({"CARDS": "12.0, 580.65.06\n8.6, 580.65.06"}, "cu129"),
        ({"CARDS": "8.0, 525.147.05"}, "cu118"),
        ({"CARDS": "unknown"}, "cu118"),
        ({"CARDS": V100, "GRAPHSUM_PADDLE": "cpu"}, "cpu"),
        ({"GRAPHSUM_PADDLE": "cu126"}, "cu126"),
    ],
)
def test_one_paddle_build_is_installed_to_suit_the_cards(machine, variables, build):
    machine.install(**variables)
    assert machine.installed("paddle*") == paddle_for(build)
    assert machine.installed("sentencepiece")


def test_a_machine_without_nvidia_tools_gets_the_cpu_build(machine):
    (machine.bin / "nvidia-smi").unlink()
    machine.install()
    assert machine.installed("paddle*") == paddle_for("cpu")


def test_a_chosen_build_replaces_the_old_one_and_stays(machine):
    for choice, build in [("cpu", "cpu"), ("", "cpu"), ("auto", "cu118"), ("cpu", "cpu")]:
        machine.install(CARDS=V100, GRAPHSUM_PADDLE=choice)
        assert machine.installed("paddle*") == paddle_for(build)


def test_the_cpu_build_of_a_login_node_gives_way_on_a_node_with_cards(machine):
    machine.install()
    assert machine.install()[1] == ""
    machine.install(CARDS=V100, CUDA_VISIBLE_DEVICES="")
    assert machine.installed("paddle*") == paddle_for("cpu")
    machine.run("train", CARDS=V100)
    assert machine.installed("paddle*") == paddle_for("cu118")
    machine.install()  # on the login node again
    assert machine.installed("paddle*") == paddle_for("cu118")


def test_a_node_with_cards_and_no_network_stops_and_keeps_the_cpu_build(machine):
    machine.install()
    for _ in range(2):
        _, notes = machine.install("network", status=1, CARDS=V100, OFFLINE="yes")
        assert "GRAPHSUM_PADDLE=cu118 sh" in notes
        assert machine.installed("paddle*") == paddle_for("cpu")
    machine.install(CARDS=V100, OFFLINE="yes", GRAPHSUM_PADDLE="cpu")
    assert machine.install(CARDS=V100, OFFLINE="yes")[1] == ""


@pytest.mark.parametrize("mirror", ["http://127.0.0.1/paddle", "http://127.0.0.1/paddle/"])
def test_a_variable_names_a_mirror_of_the_gpu_builds(machine, mirror):
    machine.install(CARDS=V100, GRAPHSUM_PADDLE_INDEX=mirror)
    [source] = machine.installed("paddle*").values()
    assert source.endswith(" http://127.0.0.1/paddle/cu118/")


def test_a_failed_change_of_build_leaves_no_environment_without_paddle(machine):
    machine.install()
    machine.install(status=1, GRAPHSUM_PADDLE="cu118", PIP_FAILS="yes")
    machine.install()
    assert machine.installed("paddle*") == paddle_for("cpu")


def test_a_later_start_is_silent_and_calls_no_tool(machine):
    machine.install(CARDS=V100)
    calls = machine.calls()
    assert machine.install(CARDS=V100)[1] == ""
    assert machine.calls() == calls


def test_changed_requirements_are_installed_into_the_same_environment(machine):
    machine.install(CARDS=V100)
    requirements = machine.checkout / "requirements.txt"
    requirements.write_text(requirements.read_text().replace("\njieba", "\nnewcomer==1.0\njieba"))
    machine.install()
    assert machine.installed("newcomer") == {"newcomer": "1.0"}
    assert machine.installed("paddle*") == paddle_for("cu118")
    assert machine.calls().count("venv") == 1


def test_a_failed_first_set_up_is_redone_from_nothing(machine):
    output, notes = machine.install(status=1, PIP_FAILS="yes")
    assert output == []
    assert "pip failed" in notes
    machine.install()
    assert machine.installed("paddle*") == paddle_for("cpu")
    assert not machine.installed("half-a-package")


@pytest.mark.parametrize("lost", ["bin/python", "pyvenv.cfg", ".graphsum/stage-base"])
def test_a_damaged_environment_is_mended(machine, lost):
    machine.install()
    (machine.venv / lost).unlink()
    machine.install()
    assert (machine.venv / lost).exists()
    assert machine.installed("paddle*") == paddle_for("cpu")


def test_a_killed_set_up_leaves_no_lock_behind(machine):
    with machine.start_until_pip_runs() as first:
        os.killpg(first.pid, signal.SIGKILL)
    machine.let_pip_finish()
    machine.install()
    assert machine.installed("paddle*") == paddle_for("cpu")


def test_two_first_starts_set_up_once(machine):
    with machine.start_until_pip_runs() as first, machine.start() as second:
        note = second.stderr.readline()
        machine.let_pip_finish()
        assert "waiting" in note
        assert first.wait(60) == second.wait(60) == 0
    assert machine.calls().count("venv") == machine.calls().count("install") == 1


def test_python_takes_over_the_process_its_folder_arguments_and_streams(machine):
    process = machine.start("presets", "two words", "", "*", stdin=subprocess.PIPE, STATUS="7")
    output, notes = process.communicate("piped text\n", timeout=60)
    pid, folder, path, *rest = output.splitlines()
    assert (int(pid), process.returncode) == (process.pid, 7)
    assert (Path(folder), Path(path)) == (machine.folder, machine.checkout / "src")
    assert rest == ["graphsum", "presets", "two words", "", "*", "piped text"]
    assert "installing the base packages" in notes
    assert "Collecting" not in notes
    assert "Collecting packages" in (machine.venv / ".graphsum/install.log").read_text()


def test_the_test_command_runs_pytest_in_the_checkout(machine):
    (_, folder, _, *words), _ = machine.run("test", "-k", "a or b")
    assert (Path(folder), words) == (machine.checkout, ["pytest", "-m", "not slow", "-k", "a or b"])


def test_symbolic_links_lead_to_the_checkout(machine):
    (machine.folder / "near link").symlink_to("my checkout/run_graphsum.sh")
    (machine.bin / "far").symlink_to(machine.folder / "near link")
    machine.script = "bin/far"
    machine.run()
    assert machine.installed("*.pth") == {"graphsum.pth": f"{machine.checkout}/src"}


def test_a_variable_moves_the_environment(machine):
    machine.run("test", GRAPHSUM_VENV="other venv")
    assert (machine.folder / "other venv/bin/python").exists()
    assert not machine.venv.exists()


def test_a_folder_of_other_things_is_left_alone(machine):
    before = sorted(machine.folder.rglob("*"))
    _, notes = machine.run(status=2, GRAPHSUM_VENV=machine.folder)
    assert "is not a virtual environment" in notes
    assert sorted(machine.folder.rglob("*")) == before


def test_an_unsuitable_python_is_passed_over(machine):
    machine.add_program("python3", "#!/bin/sh\nexit 1\n")
    machine.add_program("python3.12", PYTHON)
    machine.install()
    assert machine.installed("paddle*") == paddle_for("cpu")


@pytest.mark.parametrize("variable", ["GRAPHSUM_PADDLE", "GRAPHSUM_PYTHON"])
def test_a_wrong_variable_is_named_before_anything_is_made(machine, variable):
    _, notes = machine.run(status=2, **{variable: "nonsense"})
    assert variable in notes
    assert len(notes.splitlines()) == 1
    assert not machine.venv.exists()


FILES = {
    "english/a.txt": "\ufeffThe café said “no” – twice. 🙂\r\n".encode(),
    "english/.DS_Store": b"\0",
    "chinese/deep/a.txt": "港口被淹。".encode(),
    "big5.txt": "港口被淹。".encode("big5"),
    "utf16.txt": "中".encode("utf-16-le") + b"\n\0",
    "escaped.jsonl": rb'{"documents": ["\u6e2f"]}',
    "escaped.html": b"<p>&#28207;</p>",
    "a.pdf": b"%PDF-1.4",
}
NEEDS = {
    "base": "--help; trian; train --help; install base; summarize english --model lead --json; "
    "evaluate --candidates english/a.txt --references=english/a.txt",
    "extras": "summarize chinese; summarize english big5.txt; summarize utf16.txt; summarize -; "
    "summarize escaped.jsonl; summarize escaped.html; summarize pipe.txt; install extras; "
    "summarize english --query 港口; summarize english --graph_type topic; "
    "evaluate --references=a.pdf; evaluate --scorer perl",
    "network": "train; install; install shards chinese; summarize english --model bart; "
    "summarize --model=runs/a; summarize - --verify true; compare a b --metrics support",
    "test": "test --help; install test",
}
PACKAGES = {"base": "numpy", "extras": "jieba", "network": "paddlepaddle", "test": "pytest"}


@pytest.mark.parametrize(
    ("stage", "command"), [(stage, line) for stage in NEEDS for line in NEEDS[stage].split("; ")]
)
def test_a_command_installs_the_stages_up_to_the_one_it_needs(machine, stage, command):
    for name, content in FILES.items():
        (machine.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (machine.folder / name).write_bytes(content)
    os.mkfifo(machine.folder / "pipe.txt")
    machine.run(*command.split())
    installed = [name for name, package in PACKAGES.items() if machine.installed(package)]
    assert installed == list(PACKAGES)[: list(PACKAGES).index(stage) + 1]


def test_the_example_needs_only_the_first_stage(machine):
    machine.run("summarize", EXAMPLE, CARDS=V100)
    assert machine.calls().count("install") == 1
    assert "nvidia-smi" not in machine.calls()


def test_the_script_knows_every_command(machine):
    machine.install("base")
    for name in COMMANDS.keys() - {"presets"}:
        machine.run(name, "-", status=1, PIP_FAILS="yes")
    assert not machine.installed("jieba")


def test_a_renewed_environment_runs_no_code_at_start(machine):
    machine.run()
    packages = machine.venv / "lib/python3/site-packages"
    (packages / "graphsum.pth").write_text("import _graphsum_stages\n")
    (packages / "_graphsum_stages.py").touch()
    (machine.venv / ".graphsum/stage-base").write_text("installed\n")
    machine.run()
    assert machine.installed("*graphsum*") == {"graphsum.pth": f"{machine.checkout}/src"}


def test_a_build_named_at_the_first_start_is_the_one_installed_later(machine):
    machine.run("summarize", GRAPHSUM_PADDLE="cu126")
    assert not machine.installed("paddle*")
    machine.install("network")
    assert machine.installed("paddle*") == paddle_for("cu126")


def test_a_command_does_not_wait_for_a_stage_that_it_does_not_need(machine):
    machine.run()
    with machine.start_until_pip_runs("install", "network") as installing:
        _, notes = machine.run("summarize")
        machine.let_pip_finish()
        assert (notes, installing.wait(60)) == ("", 0)


def test_an_interrupted_stage_forgets_its_half_installed_package_only(machine):
    machine.run()
    packages = machine.venv / "lib/python3/site-packages"
    (packages / "older.dist-info").mkdir()
    os.utime(packages / "older.dist-info", (0, 0))
    with machine.start_until_pip_runs("install", "network") as first:
        for name in ("half", "whole"):
            (packages / f"{name}.dist-info").mkdir()
        (packages / "whole.dist-info/INSTALLER").touch()
        os.utime(machine.venv / ".graphsum/installing", (1, 1))
        os.killpg(first.pid, signal.SIGKILL)
    machine.let_pip_finish()
    machine.install("network")
    assert {path.stem for path in packages.glob("*.dist-info")} == {"older", "whole"}
    assert machine.installed("paddle*") == paddle_for("cpu")


@pytest.mark.parametrize(("status", "pips"), [(0, 0), (1, 1)])
def test_uv_installs_where_it_can(machine, status, pips):
    machine.add_program("uv", f'#!/bin/sh\necho uv >>"$CALLS"\nexit {status}\n')
    machine.run()
    assert (machine.calls().count("uv"), machine.calls().count("install")) == (1, pips)


@pytest.mark.parametrize(("never", "flag"), [("", "--no-compile"), ("1", "--compile")])
def test_packages_are_compiled_ahead_only_if_python_keeps_no_bytecode(machine, never, flag):
    machine.add_program("uv", '#!/bin/sh\necho "$@" >>"$CALLS"\nexit 1\n')
    machine.run(PYTHONDONTWRITEBYTECODE=never)
    assert {f"{flag}-bytecode", flag} <= set(machine.calls())
