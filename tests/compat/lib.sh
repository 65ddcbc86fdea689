# What recording a release and checking against it share.
COMPAT=$ROOT/tests/compat

call() {
    local code=0
    voxleak "${@:2}" >"out/$1" 2>"log/$1" || code=$?
    printf '%s\t%s\n' "$1" $code >>out/exit-codes.txt
}

# Each command, and each of its flags with its letter and whether it takes a value.
list_flags() {
    local command
    for command in $(voxleak --help | sed -n 's/^  \([a-z-]\+\)  *[A-Z].*/\1/p'); do
        voxleak "$command" --help | sed -En "/^options:/,\$ {
            s/^  (-., |    )(--[a-z0-9-]+) [A-Z][^ ]*.*/\1\2 VALUE/
            s/^  (-., |    )(--[a-z0-9-]+) .*/\1\2/
            s/^(-.), (.*)/$command \1 \2\n$command \2/p
            s/^    (--.*)/$command \1/p }"
    done
}

# play RELEASE_FOLDER: makes its calls here, with the voxleak on the PATH.
play() {
    mkdir -p out log
    list_flags >out/flags.txt
    export VOXLEAK_HOME=home
    . "$1/calls.sh"
}

# build_client RELEASE_FOLDER ARGUMENT...: compiles its client with its header.
build_client() {
    "${CC:-cc}" -std=c11 -Wall -Werror -I"$1" "$1/client.c" -o client "${@:2}"
}

# list_symbols LIBRARY: its soname and what it exports.
list_symbols() {
    objdump -p "$1" | awk '$1 == "SONAME" { print $2 }'
    nm -D --defined-only "$1" | awk '$3 ~ /^vl_/ { print $3 }'
}

# layout FILE: its size, and where each header of a Kaldi vector or a NumPy array lies and what it says.
layout() {
    { wc -c <"$1" && LC_ALL=C grep -aobP '\x00B[FD]V \x04|\{.descr.*?\}' "$1"; } | sha256sum
}

# facts FOLDER: what a program could read from its files, as lines of a key, a tab and a value.
facts() (
    cd "$1"
    find . -type f -printf '%P\n' | sort | while read -r file; do
        {
            printf 'exists\t\n'
            case $file in
            *.json) jq -rf "$COMPAT/facts.jq" "$file" ;;
            *.csv) awk -F, -v header=1 -f "$COMPAT/facts.awk" "$file" ;;
            *.tsv) awk -F'\t' -f "$COMPAT/facts.awk" "$file" ;;
            *.txt) sed 's/\t/ /g; s/$/\t/' "$file" ;;
            *.ark | *.npy | *.wav | *.trials) printf 'sha256\t%s\n' "$(sha256sum <"$file")" ;;&
            *.ark | *.npy) printf 'layout\t%s\n' "$(layout "$file")" ;;
            esac
        } | sed "s|^|$file |"
    done
)

# holds_facts RELEASE OLD NEW: every fact of the folder OLD is true of NEW, which may have more.
holds_facts() {
    facts "$2" | sed "s/^/$1 /" | grep -vEf <(grep -E '^[^#]' "$COMPAT/unpromised") >promised
    facts "$3" | sed "s/^/$1 /" >found
    awk -F'\t' '
        function is_number(text) { return text ~ /^-?[0-9.]+(e[-+]?[0-9]+)?$/ }
        function agree(old, new) {
            if (!is_number(old) || !is_number(new))
                return old == new
            return (old - new) ^ 2 <= (1e-5 * old) ^ 2 + 1e-12
        }
        NR == FNR { found[$1] = $2; next }
        !($1 in found) { if (++broken <= 40) print "gone: " $1; next }
        !agree($2, found[$1]) { if (++broken <= 40) print "changed: " $1 ": " $2 " is now " found[$1] }
        END { print broken + 0 " of " FNR " promises are broken"; exit broken > 0 }' found promised >&2
}
