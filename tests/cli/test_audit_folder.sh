. "$ROOT/tests/cli/corpus.sh"
. "$ROOT/tests/cli/gate.sh"

RELEASE=$ROOT/tests/compat/releases/0.1.0
AUDIT=(voxleak audit -q --original "$RELEASE/in/corpus.tsv" --replicates 10 --back-end none
    --embeddings "original:x=$RELEASE/in/original.timbre.tsv")
LEAKY=(--embeddings "leaky:x=$RELEASE/in/leaky.timbre.tsv" --level leaky=fixed)

listing() {
    find "$1/" -mindepth 1 -printf '%P\n' | sort
}

# only_these_remain NAME...: after one more audit, out/ holds that audit's files and these.
only_these_remain() {
    exits 0 '' "${AUDIT[@]}" -o out
    "${AUDIT[@]}" -o fresh >/dev/null
    same "$(comm -3 <(listing out) <(listing fresh) | paste -sd' ')" "$*"
    (cd out && sha256sum --check --quiet --strict .voxleak-audit)
}

test_an_audit_spares_its_inputs() {
    cp "$RELEASE/in/speakers.tsv" table
    tr '\t' , <table >speakers.csv
    spares speakers.csv "${AUDIT[@]}" --speakers speakers.csv -o .
    ln -s . here
    spares speakers.csv "${AUDIT[@]}" --speakers speakers.csv -o here/new/..
    "${AUDIT[@]}" -o out >/dev/null
    spares out/trials/speaker.trials "${AUDIT[@]}" --trials out/trials/speaker.trials -o out
    mv table out/tables/speaker-eer.tex
    spares out/tables/speaker-eer.tex "${AUDIT[@]}" --speakers out/tables/speaker-eer.tex -o out
    mkdir -p other/tables
    mv out/tables/speaker-eer.tex other/tables
    spares other/tables/speaker-eer.tex "${AUDIT[@]}" --speakers other/tables/speaker-eer.tex -o other
    same "$(listing other | paste -sd' ')" 'tables tables/speaker-eer.tex'
}

test_a_clash_is_refused_before_any_model_runs() {
    voices in 2 2
    mkdir out
    for name in run.json report.html det.csv; do
        echo mine >out/$name
        spares out/$name voxleak audit --original in -m fbank-stats -o out
        rm out/$name
    done
    [ ! -e home/cache ]
    same "$(listing out)" ''
}

test_a_second_audit_removes_the_first_and_nothing_else() {
    "${AUDIT[@]}" "${LEAKY[@]}" --by sex --variations 2 -o out >/dev/null
    cp out/tables/exposed-leaky.tex out/tables/copy.tex
    echo mine | tee out/notes.txt out/trials/variation-9.trials >>out/tables/exposed-leaky.tex
    only_these_remain notes.txt tables/copy.tex tables/exposed-leaky.tex trials/variation-9.trials
    holds stderr 'exposed-leaky.tex is from an earlier audit, and stays'
}

test_a_folder_of_0_1_0_is_cleared_too() {
    cp -r "$RELEASE/stored/audit" out
    echo mine | tee out/figures/mine.svg >out/trials/variation-1-mine.trials
    cp out/tables/exposed-leaky.tex out/tables/unlinked.tex
    touch -d '+1 hour' out/tables/exposed-leaky.tex
    only_these_remain figures/mine.svg tables/exposed-leaky.tex tables/unlinked.tex \
        trials/variation-1-mine.trials
    holds stderr "unlinked.tex may be an earlier audit's"
    lacks stderr mine
}

test_a_users_file_in_the_way_is_kept() {
    mkdir -p out/tables
    echo first >out/tables/speaker-eer.tex
    exits 0 'kept as out/tables/speaker-eer.tex.kept' "${AUDIT[@]}" -o out
    echo second >out/tables/speaker-eer.tex
    only_these_remain tables/speaker-eer.tex.kept tables/speaker-eer.tex.kept-2
    same "$(cat out/tables/*.kept* | paste -sd' ')" 'first second'
}

test_a_ledger_cannot_lead_outside_its_folder() {
    mkdir out
    echo mine >precious
    (cd out && sha256sum ../precious "$OLDPWD/precious" >.voxleak-audit)
    only_these_remain
    [ -e precious ]
}

test_a_sub_folder_may_be_a_link() {
    mkdir 'out [1]' paper
    ln -s ../paper 'out [1]/tables'
    "${AUDIT[@]}" "${LEAKY[@]}" -o 'out [1]/' >/dev/null
    rm 'out [1]/.voxleak-audit'
    exits 0 '' "${AUDIT[@]}" -o 'out [1]/'
    same "$(cat stderr; find paper -name '*leaky*')" ''
    [ -f paper/speaker-eer.tex ]
}

test_an_audit_that_does_not_finish_changes_nothing() {
    voices in 2 2
    gated_corpus in kaldi
    "${AUDIT[@]}" -o out >/dev/null
    cp -r out before
    start_held voxleak audit --original kaldi --allow-pipes -m fbank-stats -o out
    exits 1 'another audit is writing to out' "${AUDIT[@]}" "${LEAKY[@]}" -o out
    end_held INT
    diff -r before out
    exits 1 'cannot write' small_disk 4 "${AUDIT[@]}" "${LEAKY[@]}" -o out
    diff -r before out
}

test_a_new_report_replaces_only_the_old_report() {
    "${AUDIT[@]}" "${LEAKY[@]}" --embeddings "twin:x=$RELEASE/in/leaky.timbre.tsv" -o out >/dev/null
    cp -r out other
    voxleak report -q out --system leaky >/dev/null
    same "$(find out -name '*twin*')" ''
    cmp out/results.csv other/results.csv
    exits 1 'holds another audit' voxleak report out -o other
    mkdir mine
    echo mine >mine/summary.html
    spares mine/summary.html voxleak report out -o mine
    only_these_remain
}
