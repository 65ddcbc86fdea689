# The answer, the ranking and the officer's summary; `voxleak report`.
. "$ROOT/tests/cli/audit_lib.sh"
. "$ROOT/tests/cli/people.sh"

ranks() {
    jq -r '[.ranking[] | "\(.rank) \(.system)"] | join(", ")' "$1"
}

test_the_planted_order_is_found() {
    five_systems
    audit_systems --by sex --json -o out >all.json
    [[ $(ranks all.json) =~ ^"1 hidden, 2 twin-"[ab]", 2 twin-"[ab]", 4 leaky, null broken"$ ]] || fail "$(ranks all.json)"
    same "$(jq -r .answer all.json)" "Choose hidden: its speakers were not recognised by these attackers."
    same "$(jq -r '.ranking[] | select(.system == "twin-a") | .error_rate' all.json)" 0.35
    same "$(jq -c '[.ranking[] | select(.efficient) | .system] - ["twin-a"]' all.json)" '["hidden","twin-b","leaky"]'
    holds out/report.html "did not face ear:0, ear:6"
    holds out/figures/trade-off.svg "<title>hidden: 45.0%"
    lacks out/figures/trade-off.svg broken
    holds out/figures/attacks-leaky.svg ">ignorant<"
    same "$(grep -o '<title>[0-9]*%' out/figures/layers-ear-original.svg | tr -dc '0-9\n' |
        awk 'NR == 1 { first = $1 } NR == 2 { print (first > 80 && $1 < 45) }')" 1

    voxleak report -q out >screen
    between "$(wc -l <screen)" 8 24
    between "$(wc -L <screen)" 60 120
    lacks screen "Speaker verification EER"
    voxleak report -q out --tables >tables
    holds tables "Speaker verification EER"
    cmp screen <(tail -n "$(wc -l <screen)" tables)
}

# answer FLAG...: of an audit of the systems in `given`.
answer() {
    audit_systems --json -o out "$@" >all.json || [ $? -ge 3 ]
    jq -r '"\(.good_enough): \(.answer)"' all.json
}

test_a_system_is_good_enough_only_on_evidence() {
    people 40 5
    add_system original 2 0 && add_system twin-a 0.45 3 && add_system twin-b 0.45 2
    local closest="false: No system is shown to be good enough. twin-b comes closest, but its speakers can still be recognised."
    same "$(answer)" "$closest"
    holds all.json "cannot tell its privacy from that of twin-a; of these it keeps the most words"
    same "$(answer --require 'wer<=50%')" "$closest"
    same "$(answer --require 'eer>=10%' --require 'twin-b:wer<=1%')" \
        "true: Choose twin-a: it meets your requirements, although its speakers can still be recognised."
    given=()
    add_system original 0 0 && add_system hidden 0 0
    [[ $(answer) == "false: No system is shown to be good enough: there is no figure to trust"* ]]
    holds out/summary.html "A control of the audit failed"
}

test_a_report_is_rebuilt_whole_or_for_some_systems() {
    five_systems
    audit_systems -o out >first
    cp -r out before
    voxleak report -q out >again
    cmp first again
    diff -r -x '.*' before out

    echo mine >out/figures/mine.svg
    voxleak report -q out --system twin-a,leaky --json >some.json
    same "$(ranks some.json)" "1 twin-a, 2 leaky"
    cmp {before,out}/results.csv
    lacks out/report.html '<h2>hidden</h2>'
    [ -e out/figures/mine.svg ]
    [ ! -e out/figures/attacks-hidden.svg ]
    diff -r {before,out}/trials
    (cd out && sha256sum --check --quiet --strict .voxleak-audit && holds .voxleak-audit results.csv)
    exits 1 "holds another audit" voxleak report out -o before
    voxleak report -q out -o elsewhere >/dev/null
    cmp {before,elsewhere}/report.html

    exits 2 "no system 'b9'; it has original, leaky" voxleak report out --system b9
    exits 1 "give the folder of a finished audit" voxleak report elsewhere
    sed -i '3s/,targets,/,tagrets,/' out/results.csv
    exits 1 "results.csv:3: this version knows no metric 'tagrets'" voxleak report out
}

test_a_folder_of_the_first_release_gets_a_ranking_but_no_reassurance() {
    cp -r "$ROOT/tests/compat/releases/0.1.0/stored/audit" old
    voxleak report -q old --json >old.json
    between "$(jq '.ranking | length' old.json)" 1 9
    holds old/report.html 'id="ranking"'

    five_systems
    audit_systems -o out >/dev/null
    rm out/verdicts.csv && jq 'del(.verdicts)' out/run.json >run && mv run out/run.json
    voxleak report -q out --json >late.json
    same "$(jq -r '.ranking[] | select(.system == "hidden") | .verdict' late.json) $(jq .good_enough late.json)" "inconclusive false"
    holds out/report.html "0.1.0 did not check whether the output is broken"
}

test_the_summary_names_no_speaker() {
    five_systems
    sed -i -E '2,$s/^([0-9]+-[0-9]+)\t([0-9]+)/Zed\1\tZed\2/' corpus.tsv
    sed -i 's/^[0-9]/Zed&/' ./*.text ./[!c]*.tsv
    sed -i '/^Zed7-1\t/d' hidden.tsv
    audit_systems --skip-bad --by sex -o out >/dev/null 2>&1
    holds out/report.html Zed7
    voxleak report -q out --system broken -o doubted >/dev/null
    for file in {out,doubted}/summary.html; do
        lacks "$file" Zed
        lacks "$file" '{{'
        for heading in "Singling out" Linkability Inference "What was not tested"; do holds "$file" "<h2>$heading"; done
    done
    holds out/summary.html "Verdict: not recognised by these attackers."
    holds out/summary.html "the test was inconclusive" # no model tells the made-up accents apart
    same "$(tr '\n' ' ' <out/summary.html | grep -o 'share their accent[^<]*')" "share their accent may or may not show: the test was inconclusive."
    holds doubted/summary.html "Verdict: inconclusive."
}
