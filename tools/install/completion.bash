# shellcheck shell=bash
# Bash completion for voxleak. The words come from the program's own --help and list of models.

_voxleak() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 choices=
    if [ "$COMP_CWORD" = 1 ]; then
        choices="--help --version $("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')"
    elif [[ $word == -* ]]; then
        choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -n '/^options:/,$ s/^  \(-., \|    \)\(--[a-z0-9-]*\).*/\2/p')
    elif [ "$previous" = --isa ]; then
        choices='portable avx2 avxvnni avx512 avx512vnni zen4 neon dotprod'
    elif [ "$previous" = --precision ]; then
        choices='fp32 int16 int8'
    elif [[ $previous =~ ^(-m|--model|--as|inspect)$ || ${COMP_WORDS[1]} == pull ]]; then
        choices=$("$program" models --json | sed -n 's/.*"name": "\([^"]*\)".*/\1/p')
    fi
    # With no match, bash goes on to file names.
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _voxleak voxleak
