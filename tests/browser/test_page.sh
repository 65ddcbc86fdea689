. "$ROOT/tests/cli/audit_lib.sh"
. "$ROOT/tests/cli/people.sh"

browse() {
    chromium --headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir=profile "$@" 2>/dev/null
}

# inspect PAGE: leaves what inspect.html finds in ./found.
inspect() {
    browse --allow-file-access-from-files --dump-dom "file://$ROOT/tests/browser/inspect.html#file://$PWD/$1" |
        grep -E '^(1280|390) ' >found
    same "$(grep -c ' ranking:' found)" 2
}

fits() {
    inspect "$1"
    same "$(grep overflow: found)" ""
}

pages() {
    browse --print-to-pdf=printed.pdf "file://$PWD/$1" >/dev/null
    grep -ac '/Type /Page$' printed.pdf
}

test_the_planted_ranking_is_shown_and_nothing_overflows() {
    five_systems
    audit_systems --by sex --require 'eer>=30%' -o out >/dev/null || [ $? = 3 ]
    fits out/report.html
    for width in 1280 390; do
        grep -qxE "$width ranking: 1 hidden, 2 twin-[ab], 2 twin-[ab], 4 leaky, – broken" found || fail "$(cat found)"
        holds found "$width the best system is on the first screen"
    done
    voxleak report -q out --system twin-a -o one >/dev/null
    fits one/report.html
    fits out/summary.html
    same "$(pages out/summary.html)" 1

    sed 's/<main>/&<div style="width: 500px">wide<\/div>/' one/report.html >wide.html
    inspect wide.html
    holds found "390 overflow: the page is"
}

test_thirty_systems_make_a_small_page() {
    people 20 4
    add_system original 2 0
    for n in $(seq 30); do add_system "a_system_with_a_rather_long_name_$n" "0.04 * $n" $((n % 7)); done
    voxleak audit -q --original corpus.tsv "${given[@]}" --replicates 100 --by sex -o out >/dev/null
    between "$(wc -c <out/report.html)" 100000 2000000
    fits out/report.html
    same "$(pages out/summary.html)" 1
}
