# Today's build against each recorded release. `record` adds one; `unpromised` says what may change.
. "$ROOT/tests/compat/lib.sh"

# each_release FUNCTION: calls it with $release set, in a copy of that release's files.
each_release() {
    local release
    for release in "$COMPAT"/releases/*; do
        mkdir "${release##*/}"
        (cd "${release##*/}" && cp -r "$release"/{in,home,stored} . && "$1")
    done
}

check_calls() {
    play "$release"
    holds_facts "${release##*/}" stored out
}

test_commands_flags_fields_and_values_are_kept() {
    each_release check_calls
}

# A file that could not be used would have been written again, by renaming. Results of another
# arithmetic stay listed, but must not be served: each of the 4 recordings is then run by both models.
check_home() {
    local again=8
    [ "$(jq .arithmetic_version stored/selftest.json)" != "$(voxleak inspect fbank-stats --json |
        jq .arithmetic_version)" ] || again=0
    find home -type f -printf '%i %p\n' | sort >before
    export VOXLEAK_HOME=home
    voxleak embed -q -m e-vpc in/voices >/dev/null
    voxleak transcribe -q -m asr in/voices >/dev/null
    voxleak embed -q -m asr:1 in/voices --precision int8 --no-cache >/dev/null
    same "$(find home -type f -printf '%i %p\n' | sort | comm -23 before -)" ''
    same "$(voxleak cache --json | jq '[.models[].entries] | add')" \
        "$(jq "[.models[].entries] | add + $again" stored/cache.json)"
}

test_the_cache_is_kept_and_serves_only_its_own_arithmetic() {
    each_release check_home
}

check_trace() {
    VOXLEAK_HOME=home voxleak trace -q -m asr in/voices/s1/1.wav -o trace --keep lm_head >/dev/null
    voxleak diff stored/trace trace --tolerance 1e-5 --json >compared || same $? 4
    same "$(jq -c '[.first_divergent, .only_in_a, (.tensors[] | select(.name == "lm_head").relative < 1e-5)]' \
        compared)" '[null,[],true]'
}

test_a_stored_trace_compares_with_a_new_one() {
    each_release check_trace
}

check_audit_folder() {
    cp -r stored/audit rebuilt
    voxleak report -q rebuilt >answer
    holds rebuilt/report.html leaky
    diff -r -x '*.html' -x figures -x tables -x .voxleak-audit stored/audit rebuilt
}

test_an_audit_folder_gets_a_new_report() {
    each_release check_audit_folder
}

check_client() {
    mkdir library
    build_client "$release" -L"$BUILD" -lvoxleak
    VOXLEAK_HOME=home LD_LIBRARY_PATH=$BUILD ./client in/voices/s1/1.wav >library/client.tsv
    list_symbols "$BUILD/libvoxleak.so" >library/symbols.txt
    holds_facts "${release##*/}" "$release/library" library
    "${CC:-cc}" -std=c11 -Wall -Werror -fsyntax-only -I"$ROOT/include" "$release/client.c"
}

test_a_client_of_the_old_header_runs_and_compiles_with_the_new() {
    each_release check_client
}

# broken FILE SED_SCRIPT TEXT: the check notices that edit of the first release's output.
broken() {
    sed -Ei "$2" "new/$1"
    exits 1 "$3" holds_facts 0.1.0 old new
    cp "old/$1" "new/$1"
}

test_the_check_can_fail() {
    mkdir old
    cp "$COMPAT"/releases/0.1.0/stored/{flags.txt,exit-codes.txt,compare.json,int8.tsv,embeddings.ark,audit/results.csv} old
    cp -r old new
    sed -i '2i original,x,original,new,speaker,all,eer,,0.1,,,,,,ok' new/results.csv
    sed -i '1a "new": 1,' new/compare.json
    holds_facts 0.1.0 old new
    broken flags.txt '/--no-cache/d' 'gone: 0.1.0 flags.txt embed --no-cache'
    broken exit-codes.txt 's/\t3$/\t4/' 'missed.json 3'
    broken compare.json 's/"score"/"cosine"/' 'field .score'
    broken compare.json 's/("score": )([^,]*)/\1"\2"/' 'field .score number'
    broken int8.tsv '1s/\t[^\t]*/\t0.5/' 'is now 0.5'
    broken embeddings.ark 's/FV/DV/' layout
    broken results.csv '1s/,low,/,least,/' 'column low'
    broken results.csv '/,wer,/d' ',wer].value'
}
