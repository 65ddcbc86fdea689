# Inferring attributes. In the planted corpus the `style` of `original` and `leaky` holds the accent,
# and nothing of `original` holds the sex.
. "$ROOT/tests/cli/audit_lib.sh"

# Three accents of the thirteen, and their 30 speakers.
three_accents() {
    plant
    head -n 301 corpus.tsv >three.tsv
}

# audit FLAG...: of the systems `leaky` and `opaque`.
audit() {
    local system given=()
    for system in original leaky opaque; do
        given+=(--embeddings "$system:style=$system.style.tsv")
    done
    voxleak audit -q --tables --original "${CORPUS:-three.tsv}" "${given[@]}" --pairs 20 --replicates 200 -o out "$@"
}

# verdict SYSTEM ATTRIBUTE
verdict() {
    jq -r --arg system "$1" --arg group "$2=*" '.verdicts[] |
        select(.system == $system and .task == "attribute" and .group == $group).verdict' out/run.json
}

test_finds_an_attribute_that_is_left_and_no_other() {
    three_accents
    exits 0 "" audit --infer Accent --by gender --embeddings leaky:timbre=opaque.timbre.tsv
    same "$(verdict original accent), $(verdict leaky accent)" "recognised, recognised"
    same "$(verdict opaque accent)" "not recognised by these attackers"
    local leaky='leaky,style,,fitted,attribute,accent=*'
    between "$(cell out/results.csv "$leaky,uar_strongest,")" 0.6 1
    near "$(cell out/results.csv "$leaky,chance,")" 0.333333 1e-6
    near "$(cell out/results.csv "$leaky,uar,")" \
        "$(awk -F, -v start="$leaky" 'index($0, start) == 1 && $7 == $8 { sum += $9 } END { print sum / 300 }' out/confusion.csv)" 1e-5
    holds stdout "leaky, inferring accent: recognised"
    holds out/report.html "Inferring the accent: recognised."
    holds out/summary.html "A person's accent"
    holds out/tables/inferring-accent.tex "$(printf %.1f "$(cell out/results.csv "$leaky,uar,")e2")"

    # What was never there to find is not shown to be hidden.
    same "$(verdict opaque sex)" inconclusive
    mv out/results.csv one.csv
    audit --infer Accent --by gender --embeddings leaky:timbre=opaque.timbre.tsv --threads 3 >/dev/null
    cmp out/results.csv one.csv
}

test_a_rule_bounds_it() {
    three_accents
    exits 0 "" audit --require 'opaque:inferred-accent<=50%' --infer sex
    exits 3 "" audit --require 'inferred-Accent<=50%'
    holds stdout "inferred-Accent<=50% on leaky: missed"
    exits 4 "" audit --require 'opaque:inferred<=70%' --infer accent,sex
    holds stdout "not shown to work"
    exits 2 "no such attribute" audit --require 'inferred-age<=50%'
    exits 2 "--infer age: " audit --infer age
    exits 2 "needs an attribute" audit --require 'inferred<=50%'
}

test_small_classes_are_named_as_not_tested() {
    plant
    head -n 241 corpus.tsv | sed '1s/$/\tsite/; 2,$s/$/\tone/' >some.tsv
    CORPUS=some.tsv exits 4 "" audit --infer accent,site --require 'opaque:inferred<=90%'
    holds stdout "Inferring the accent of 4 speakers"
    holds stdout "Inferring site: it takes 2 to 100 values"
    same "$(cell out/results.csv 'leaky,style,,fitted,attribute,accent=*,uar,' $SPEAKERS)" 20
}

test_one_utterance_of_each_speaker_is_enough() {
    plant
    awk 'NR % 10 == 2 || NR == 1' corpus.tsv >single.tsv
    CORPUS=single.tsv exits 0 "" audit --infer accent
    same "$(verdict original accent)" recognised
}

# Speakers are plain to see in these embeddings, so a classifier that met its test speakers would
# name any label. So is their sex, which a random label follows a little by chance. Half of the
# labels have unequal classes.
test_random_labels_are_seldom_found() {
    plant -v per_accent=3
    awk -F '\t' -v OFS='\t' 'NR == 1 { printf "speaker"; for (a = 1; a <= 100; a++) printf "\tr%d", a; state = 1 }
        NR % 10 == 2 { printf "\n%s", $2
                       for (a = 1; a <= 100; a++)
                           printf "\t%s", (state = state * 48271 % 2147483647) / 2147483647 < (a % 2 ? 0.5 : 0.3) ? "x" : "y" }
        END { print "" }' corpus.tsv >random.tsv
    awk -F '\t' -v OFS='\t' 'NR == FNR { sex[$1] = $3; next } { $2 += sex[$1] == "f" ? 8 : -8 } 1' \
        corpus.tsv original.timbre.tsv >vectors.tsv
    voxleak audit -q --original corpus.tsv --speakers random.tsv --embeddings original=vectors.tsv \
        --infer "$(seq -s, -f r%g 100)" --pairs 20 --replicates 200 -o out >/dev/null
    between "$(grep -c ',attribute,r[0-9]*=\*,recognised' out/verdicts.csv || true)" 0 6
    near "$(awk -F, '$7 == "uar" { sum += $9; n++ } END { print sum / n }' out/results.csv)" 0.5 0.02
}
