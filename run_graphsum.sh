#!/bin/sh
# Run a GraphSum command, after setting up its virtual environment if that is needed.
#
#   sh run_graphsum.sh COMMAND [--flag VALUE ...]    `--help` lists the commands
#   sh run_graphsum.sh test [PYTEST ARGUMENT ...]
#   sh run_graphsum.sh install [STAGE]               now, rather than at first use
#
# docs/install.md explains GRAPHSUM_PADDLE, GRAPHSUM_PADDLE_INDEX, GRAPHSUM_VENV and
# GRAPHSUM_PYTHON.
set -eu

STAGES='base extras network test'  # of requirements.txt; each needs those before it
PADDLE_INDEX=${GRAPHSUM_PADDLE_INDEX:-https://www.paddlepaddle.org.cn/packages/stable}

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
# Without cards, as on a login node, the CPU build is only for now: each start looks again.
build_for_cards() {
    if ! nvidia-smi -L 2>/dev/null | grep -q '^GPU '; then
        echo cpu-for-now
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

# A job that hides the cards from itself has no use for a GPU build.
kept_build() {
    kept=$(cat "$state/wanted" 2>/dev/null || installed_build)
    case $kept:${CUDA_VISIBLE_DEVICES-all} in
        cpu-for-now: | cpu-for-now:-1) echo "$kept" ;;
        cpu-for-now:*) build_for_cards ;;
        *) echo "$kept" ;;
    esac
}

# Empty until a build is named or Paddle is installed, so that no other start waits for nvidia-smi.
wanted_build() {
    case ${GRAPHSUM_PADDLE:-} in
        '') kept_build ;;
        auto) build_for_cards ;;
        cpu | cu[0-9][0-9][0-9]) echo "$GRAPHSUM_PADDLE" ;;
        *) refuse "GRAPHSUM_PADDLE cannot be '$GRAPHSUM_PADDLE'; use auto, cpu or a CUDA build" \
            "like cu118" ;;
    esac
}

pins_of() {
    awk -v stage="$1:" '/^# stage / { on = $3 == stage } on && /^[a-z]/' "$root/requirements.txt"
}

# A stage's record is a copy of the requirements that it was installed from.
has_stage() {
    [ -x "$python" ] && [ -f "$venv/pyvenv.cfg" ] &&
        cmp -s "$root/requirements.txt" "$state/stage-$1"
}

is_ready() {
    [ "$(cat "$state/wanted" 2>/dev/null)" = "$build" ] || return
    for stage; do has_stage "$stage" || return; done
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
    say "making $venv"
    "$base" -m venv "$venv" ||
        fail "$base could not make $venv; on Debian or Ubuntu, install python3-venv"
}

# A later stage cannot start over, since a command may be running. An installer signs a package
# last, so one that is newer than the interrupted attempt and unsigned is installed again.
forget_half_installed() {
    for record in "$venv"/lib/python*/site-packages/*.dist-info; do
        if [ -e "$state/installing" ] && [ "$record" -nt "$state/installing" ] &&
            [ ! -e "$record/INSTALLER" ]; then rm -rf "$record"; fi
    done
}

# On a terminal, one line that names the package in hand.
show_progress() {
    count=0
    while read -r action rest; do
        printf '%s %s\n' "$action" "$rest" >>"$state/install.log"
        case $action in
            Collecting) count=$((count + 1)) ;;
            Downloading | Installing) ;;
            *) continue ;;
        esac
        if [ -t 2 ]; then printf '\r\033[K  %3d  %s %.55s' "$count" "$action" "$rest" >&2; fi
    done
    if [ -t 2 ]; then printf '\r\033[K' >&2; fi
}

logged() {
    rm -f "$state/succeeded"
    { "$@" 2>&1 && : >"$state/succeeded"; } | show_progress
    [ -e "$state/succeeded" ]
}

# uv is several times as fast, but does not read pip's configuration, such as a mirror.
# Python compiles the few modules that are used, which is quicker than compiling all, unless it is
# told to keep none: then every start would compile them again.
fetch() {
    by_uv=--no-compile-bytecode by_pip=--no-compile
    if [ -n "${PYTHONDONTWRITEBYTECODE:-}" ]; then by_uv=--compile-bytecode by_pip=--compile; fi
    command -v uv >/dev/null && logged uv pip install --python "$python" $by_uv "$@" && return
    logged "$python" -m pip install --disable-pip-version-check $by_pip "$@" && return
    tail -n 8 "$state/install.log" >&2
    fail "pip failed, see $state/install.log; run this again to retry, or see $root/docs/install.md"
}

# A cluster's compute nodes often have no network, and other jobs may be using the installed build.
require_index() {
    "$python" -m pip index versions paddlepaddle-gpu --index-url "$1" \
        >>"$state/install.log" 2>&1 && return
    fail "cannot get PaddlePaddle's $build build from $1, so the installed one stays. On a" \
        "machine with a network, run: GRAPHSUM_PADDLE=$build sh $root/run_graphsum.sh install." \
        "Or name a mirror in GRAPHSUM_PADDLE_INDEX, or set GRAPHSUM_PADDLE=cpu to use no GPU"
}

install_paddle() {
    old=$(installed_build) new=${build%-for-now} index=${PADDLE_INDEX%/}/$build/
    # The CPU and GPU wheels hold the same files, so the old one must go first.
    if [ "${old%-for-now}" != "$new" ]; then
        if [ -n "$old" ] && [ "$new" != cpu ]; then require_index "$index"; fi
        rm -f "$state/paddle"
        "$python" -m pip uninstall --yes -qq paddlepaddle paddlepaddle-gpu
    fi
    if [ "$new" = cpu ]; then
        fetch -r "$state/pending.txt"
    else
        version=$(sed -n 's/^paddlepaddle==\([0-9.]*\).*/\1/p' "$state/pending.txt")
        fetch "paddlepaddle-gpu==$version" --index-url "$index"
        pins_of network | grep -v '^paddlepaddle==' >"$state/pending.txt"
        fetch -r "$state/pending.txt"
    fi
    echo "$build" >"$state/paddle"
}

install_stage() {
    forget_half_installed
    : >"$state/installing"
    : >"$state/install.log"
    pins_of "$1" >"$state/pending.txt"
    if [ "$1" = network ]; then
        build=${build:-$(build_for_cards)}
        say "installing PaddlePaddle's ${build%-for-now} build, once"
        rm -f "$state/wanted"  # a build that fails to install does not stay chosen
        install_paddle
        echo "$build" >"$state/wanted"
    else
        say "installing the $1 packages, once"
        fetch -r "$state/pending.txt"
    fi
    cp "$root/requirements.txt" "$state/stage-$1"
    rm -f "$state/installing" "$state/unfinished"
}

# A subshell, so that the lock ends with it.
set_up() (
    base=$python
    has_stage base || base=$(base_python)
    claim_folder
    lock_folder
    build=$(wanted_build)  # the start that held the lock may have chosen one
    if ! has_stage base; then
        rm -f "$state"/stage-*
        ensure_environment
        for packages in "$venv"/lib/python*/site-packages; do
            rm -f "$packages"/_graphsum*
            printf '%s\n' "$root/src" >"$packages/graphsum.pth"
        done
    fi
    echo "$build" >"$state/wanted"
    if [ "$(installed_build)" != "$build" ]; then rm -f "$state/stage-network"; fi
    for stage; do has_stage "$stage" || install_stage "$stage"; done
)

# Whether standard input, or one of the files, may be Chinese: it has a line that is not UTF-8
# below U+3000 (with a byte order mark and emoji), or an escape of JSON or HTML from there on.
may_be_chinese() {
    LC_ALL=C grep -aqvE "$(printf '^([\t-\r -~]|[\302-\342\357\360][\200-\277]+)*$')" "$@" ||
        { [ $# -gt 0 ] && LC_ALL=C grep -qE '\\u[3-9]|&#[xX][3-9]...;|&#[1-4]....;' "$@"; }
}

# Whether a file, or all in a folder, is text that the base stage can read. A pipe is left unread.
is_plain_text() {
    case $1 in /*) ;; *) set -- "./$1" ;; esac
    find -L "$1" ! -type d ! -name '.*' 2>/dev/null | while IFS= read -r file; do
        case $file in
            *.txt | *.md | *.html | *.json | *.jsonl | *.[ct]sv | *.src | *.candidate | *.gold) ;;
            *) exit 1 ;;
        esac
        if [ ! -f "$file" ] || may_be_chinese "$file"; then exit 1; fi
    done
}

# For a command that runs a network only if a flag says so. In doubt, the later stage.
stage_for_arguments() {
    stage=base previous=
    if printf '%s\n' "$@" | may_be_chinese; then stage=extras; fi
    for word; do
        case $previous in --model) word=--model=$word ;; esac
        previous=$word
        case $word in
            --model | --model=graphrank | --model=lead | --model=lexrank | --model=oracle) ;;
            --model=* | --verify* | --metrics* | --graph?function*)
                echo network
                return ;;
            - | --*=- | topic | --*=topic | perl | --*=perl | --vocab?path*) stage=extras ;;
            *)
                case $word in --*=*) word=${word#*=} ;; esac
                if [ -e "$word" ] && [ "$stage" = base ] && ! has_stage extras; then
                    is_plain_text "$word" || stage=extras
                fi ;;
        esac
    done
    echo "$stage"
}

# The last stage that a command needs.
stage_for() {
    case " $* " in
        " test "* | " install"*" test "*) echo test ;;
        *" --help "* | *" -h "* | " install base ") echo base ;;
        " install extras ") echo extras ;;
        *) case ${1:-} in
            summarize | evaluate | compare | vocab | sheets | ratings)
                stage_for_arguments "$@" ;;
            install | inspect | preprocess | ranker | train | infer | doctor | verify | \
                average | experiment | download | reproduce) echo network ;;
            *) echo base ;;
        esac ;;
    esac
}

root=$(checkout)
venv=${GRAPHSUM_VENV:-$root/.venv}
case $venv in /*) ;; *) venv=$PWD/$venv ;; esac
state=$venv/.graphsum
python=$venv/bin/python
build=$(wanted_build)
last=$(stage_for "$@")
needed=${STAGES%%"$last"*}$last

if ! is_ready $needed; then
    set_up $needed </dev/null >&2
fi
if [ "${1:-}" = install ]; then exit; fi

# This checkout's code runs, even in an environment that another checkout set up.
export PYTHONPATH="$root/src${PYTHONPATH:+:$PYTHONPATH}"
if [ "${1:-}" = test ]; then
    shift
    cd "$root"
    exec "$python" -m pytest -m "not slow" "$@"
fi
exec "$python" -m graphsum "$@"
