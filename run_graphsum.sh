#!/bin/sh
# Run a GraphSum command, after setting up its virtual environment if that is needed.
#
#   sh run_graphsum.sh COMMAND [--flag VALUE ...]    `--help` lists the commands
#   sh run_graphsum.sh test [PYTEST ARGUMENT ...]
#
# docs/install.md explains GRAPHSUM_PADDLE, GRAPHSUM_VENV and GRAPHSUM_PYTHON.
set -eu

PADDLE_INDEX=https://www.paddlepaddle.org.cn/packages/stable

say() { printf 'graphsum: %s\n' "$*" >&2; }
refuse() { say "$*"; exit 2; }
fail() { say "$*"; exit 1; }

# The folder of this script, behind any symbolic links.
checkout() {
    script=$0
    while [ -L "$script" ]; do
        target=$(readlink "$script")
        case $target in
            /*) script=$target ;;
            *) script=$(dirname "$script")/$target ;;
        esac
    done
    CDPATH='' cd -P "$(dirname "$script")" && pwd
}

base_python() {
    if [ -n "${GRAPHSUM_PYTHON:-}" ]; then
        set -- "$GRAPHSUM_PYTHON"
    else
        set -- python3 python3.13 python3.12 python3.11 python3.10 python
    fi
    for name; do
        if "$name" -c 'import sys; sys.exit(not (3, 10) <= sys.version_info < (3, 14))' 2>/dev/null
        then
            printf '%s\n' "$name"
            return
        fi
    done
    refuse "found no Python 3.10 to 3.13 (tried $*); install one, or name it in GRAPHSUM_PYTHON"
}

# The newest card sets the least CUDA: 12.9 for Blackwell, 12 for Hopper. Older cards get 12.6 only
# from Turing and driver 550 on. A driver too old to tell compute capabilities gets 11.8.
build_for_cards() {
    if ! nvidia-smi -L 2>/dev/null | grep -q '^GPU '; then
        echo cpu
        return
    fi
    nvidia-smi --query-gpu=compute_cap,driver_version --format=csv,noheader 2>/dev/null |
        LC_ALL=C awk -F, '
            $1 + 0 > newest { newest = $1 + 0 }
            $1 + 0 < 7.5 || int($2) < 550 { old = 1 }
            END {
                if (newest >= 10) print "cu129"
                else if (newest >= 9 || (NR && !old)) print "cu126"
                else print "cu118"
            }'
}

installed_build() { cat "$state/paddle" 2>/dev/null || true; }

# Without GRAPHSUM_PADDLE the installed build stays, so a start never waits for nvidia-smi.
wanted_build() {
    choice=${GRAPHSUM_PADDLE:-$(installed_build)}
    case ${choice:-auto} in
        auto) build_for_cards ;;
        cpu | cu[0-9][0-9][0-9]) echo "$choice" ;;
        *) refuse "GRAPHSUM_PADDLE cannot be '$choice'; use auto, cpu or a CUDA build like cu118" ;;
    esac
}

is_ready() {
    [ -x "$python" ] && [ -f "$venv/pyvenv.cfg" ] && [ "$(installed_build)" = "$build" ] &&
        cmp -s "$root/requirements.txt" "$state/requirements.txt"
}

claim_folder() {
    if [ "$venv" != "$root/.venv" ] && [ -n "$(ls -A "$venv" 2>/dev/null)" ] &&
        [ ! -d "$state" ] && [ ! -f "$venv/pyvenv.cfg" ]; then
        refuse "$venv is not a virtual environment; set GRAPHSUM_VENV to a new or empty folder"
    fi
    mkdir -p "$state" 2>/dev/null && [ -w "$state" ] ||
        refuse "cannot write to $venv; set GRAPHSUM_VENV to a folder of your own"
}

# The kernel drops this lock when its holders end, however they end. macOS has no flock(1).
lock_folder() {
    exec 9>"$state/lock"
    "$base" -c 'import fcntl; fcntl.flock(9, fcntl.LOCK_EX | fcntl.LOCK_NB)' 2>/dev/null && return
    say "waiting for another start to finish setting up $venv"
    "$base" -c 'import fcntl; fcntl.flock(9, fcntl.LOCK_EX)'
}

# An interrupted first set-up may have left half a package, which pip would take for a whole one.
ensure_environment() {
    if [ ! -e "$state/unfinished" ] && [ -f "$venv/pyvenv.cfg" ] &&
        { "$python" -m pip --version || "$python" -m ensurepip; } >/dev/null 2>&1; then
        return
    fi
    : >"$state/unfinished"
    rm -rf "${venv:?}/bin" "${venv:?}/lib" "${venv:?}/lib64" "$venv/pyvenv.cfg" "$state/paddle"
    "$base" -m venv "$venv" ||
        fail "$base could not make $venv; on Debian or Ubuntu, install python3-venv"
}

pip_install() {
    "$python" -m pip install --disable-pip-version-check "$@" ||
        fail "pip failed, see above; run this again to retry, or see $root/docs/install.md"
}

install_packages() {
    # The CPU and GPU wheels hold the same files, so the old one must go first.
    if [ "$(installed_build)" != "$build" ]; then
        rm -f "$state/paddle"
        "$python" -m pip uninstall --yes -qq paddlepaddle paddlepaddle-gpu
    fi
    cp "$root/requirements.txt" "$state/pending.txt"
    if [ "$build" = cpu ]; then
        pip_install -r "$state/pending.txt"
    else
        version=$(sed -n 's/^paddlepaddle==\([0-9.]*\).*/\1/p' "$state/pending.txt")
        pip_install "paddlepaddle-gpu==$version" --index-url "$PADDLE_INDEX/$build/"
        grep -v '^paddlepaddle==' "$state/pending.txt" >"$state/without-paddle.txt"
        pip_install -r "$state/without-paddle.txt"
    fi
    for packages in "$venv"/lib/python*/site-packages; do
        printf '%s\n' "$root/src" >"$packages/graphsum.pth"
    done
}

# A subshell, so that the lock ends with it.
set_up() (
    base=$(base_python)
    claim_folder
    lock_folder
    if is_ready; then exit; fi
    say "setting up $venv with PaddlePaddle's $build build; this can take a few minutes"
    rm -f "$state/requirements.txt"
    ensure_environment
    install_packages
    echo "$build" >"$state/paddle"
    rm -f "$state/unfinished"
    mv "$state/pending.txt" "$state/requirements.txt"
)

root=$(checkout)
venv=${GRAPHSUM_VENV:-$root/.venv}
case $venv in /*) ;; *) venv=$PWD/$venv ;; esac
state=$venv/.graphsum
python=$venv/bin/python
build=$(wanted_build)

if ! is_ready; then
    set_up </dev/null >&2
fi

# This checkout's code runs, even in an environment that another checkout set up.
export PYTHONPATH="$root/src${PYTHONPATH:+:$PYTHONPATH}"
if [ "${1:-}" = test ]; then
    shift
    cd "$root"
    exec "$python" -m pytest "$@"
fi
exec "$python" -m graphsum "$@"
