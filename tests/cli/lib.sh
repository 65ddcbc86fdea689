# Assertions for the command-line tests. Any failing command fails the test.
trap 'echo "failed at ${BASH_SOURCE[0]:-}:$LINENO: $BASH_COMMAND" >&2' ERR

fail() {
    echo "$*" >&2
    exit 1
}

# same ACTUAL EXPECTED
same() {
    [ "$1" = "$2" ] || fail "got '$1', expected '$2'"
}

# near ACTUAL EXPECTED TOLERANCE
near() {
    awk -v a="$1" -v b="$2" -v t="$3" 'BEGIN { exit !(a ~ /[0-9]/ && a - b <= t && b - a <= t) }' ||
        fail "got '$1', expected $2 within $3"
}

# holds FILE TEXT
holds() {
    grep -qF -- "$2" "$1" || fail "$1 lacks '$2':"$'\n'"$(head -c 2000 "$1")"
}

# lacks FILE TEXT
lacks() {
    [ -f "$1" ] || fail "$1 does not exist"
    if grep -qF -- "$2" "$1"; then fail "$1 holds '$2'"; fi
}

# exits CODE TEXT COMMAND...: it ends with CODE and says TEXT. Leaves ./stdout and ./stderr.
exits() {
    local code=$1 text=$2 actual=0
    shift 2
    "$@" >stdout 2>stderr || actual=$?
    [ "$actual" = "$code" ] || fail "$* ended with $actual, expected $code:"$'\n'"$(cat stderr)"
    [ -z "$text" ] || holds stderr "$text"
}
