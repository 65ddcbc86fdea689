# Audits of 13 accents x 10 speakers x 10 utterances with a planted truth. The expected figures come
# from tests/reference/planted.py, which shares no code with voxleak.
. "$ROOT/tests/cli/audit_lib.sh"

# agrees FOLDER PATTERN COUNT: the COUNT expected values whose file matches PATTERN are in FOLDER.
agrees() {
    awk -F '\t' -v folder="$1" -v pattern="$2" -v count="$3" '
        $1 ~ pattern { files[$1]; value[$1, $2] = $3; tolerance[$1, $2] = $4 }
        END {
            for (file in files) {
                while ((getline row < (folder "/" file ".csv")) > 0) {
                    gsub(/"/, "", row)
                    n = split(row, cells, ","); start = ""
                    for (i = 1; i < n; i++) {
                        start = start cells[i] ","
                        if (!((file, start) in value)) continue
                        error = cells[i + 1] - value[file, start]
                        if (cells[i + 1] == "" || error * error > tolerance[file, start] ^ 2)
                            print file ": " row " should have " value[file, start]
                        else
                            agreed++
                        delete value[file, start]
                    }
                }
            }
            for (key in value) print "no row: " key
            if (agreed != count) { print agreed + 0 " of " count " agree"; exit 1 }
        }' "$FIXTURES/planted/expected.tsv"
}

RETRAINED=leaky,tuned,semi-informed,retrained,speaker

finds_what_was_planted() {
    local r=out/results.csv
    # The headline names the strongest attacker. A clear winner keeps its own interval.
    local best
    best=$(grep '^leaky,.*,speaker,all,eer,' $r | sort -t, -k9,9g | sed -n 1p | cut -d, -f1-6)
    between "$(cell $r "$best,eer_strongest,")" 0.03 "$(cell $r $RETRAINED,all,eer,)"
    same "$(cell $r "$best,eer_strongest," $HIGH)" "$(cell $r "$best,eer," $HIGH)"
    between "$(cell $r leaky,style,semi-informed,fitted,accent,all,eer_strongest,)" 0.3 0.4
    local opaque
    opaque=$(grep '^opaque,.*,speaker,all,eer_strongest,' $r)
    between 0.5 "$(cut -d, -f10 <<<"$opaque")" "$(cut -d, -f11 <<<"$opaque")"
    between "$(cell $r opaque,timbre,lazy-informed,pretrained,speaker,all,singling_out,)" 0.25 0.42
    between "$(cell $r original,timbre,original,pretrained,speaker,all,singling_out,)" 0.45 1

    # Women are less protected by `leaky` and men lose more words; no other gap is real.
    between "$(cell $r $RETRAINED,sex=f,eer_gap,rest $P)" 0 0.01
    between "$(cell $r $RETRAINED,sex=f,eer_gap,rest)" -0.08 -0.04
    between "$(cell $r leaky,words,,pretrained,asr,sex=m,wer_gap,rest $P)" 0 0.01
    near "$(cell $r leaky,words,,pretrained,asr,sex=m,wer_gap,rest)" 0.2 0.02
    same "$(awk -F, '$7 ~ /_gap$/ && $12 != "" && $12 < 0.05 && ($1 != "leaky" || $6 ~ /^accent/)' $r)" ""
    same "$(cell $r opaque,timbre,ignorant,pretrained,speaker,sex=f,subgroup_bias, $STATUS)" "near chance"
    same "$(cell $r "$RETRAINED,sex=f;accent=NZ,eer," $STATUS)" "few speakers"

    # `opaque` collapses onto one accent and leaks none.
    local accents=accents,,pretrained,accent-id
    between 0 "$(cell $r opaque,$accents,accent=American,recall_excess, $LOW)" \
        "$(cell $r opaque,$accents,accent=American,recall_excess, $HIGH)"
    between "$(cell $r opaque,$accents,all,mutual_information, $P)" 0.05 1
    between "$(cell $r leaky,$accents,all,mutual_information, $P)" 0 0.01
    same "$(jq '[.warnings[] | select(test("collapse"))] | length' out/run.json)" 1
    same "$(grep '^leaky,timbre,lazy-informed,' out/speakers.csv | sort -t, -k11,11gr | sed -n 1p | cut -d, -f7)" irish-3

    # Every EER, recall and WER lies inside an interval, and says what it rests on.
    same "$(awk -F, '$7 ~ /^(eer|war|recall|wer)$/ && !($10 != "" && $10 <= $9 && $9 <= $11 && $13 > 0 && $14 > 0)' $r)" ""
}

builds_balanced_benchmarks() {
    local list=out/trials/variation-2
    same "$(cut -f1,3 $list.trials | sort | uniq -c | awk '{ print $1 }' | uniq -c | xargs)" "260 5"
    same "$(sort -u $list.trials | wc -l)" 1300
    same "$(sort -u $list.enrolls | wc -l)" 650
    same "$(cut -f2 $list.trials | sort -u | sort - $list.enrolls | uniq -d)" ""
    same "$(awk -F '\t' 'NR == FNR { cell[$1] = cell[$2] = $3 $4; speaker[$1] = $2; next }
        cell[$1] != cell[$2] || ($1 == speaker[$2]) != ($3 == "target")' corpus.tsv $list.trials)" ""
    ! cmp -s $list.trials out/trials/variation-1.trials || fail "two variations are the same"
    near "$(cell out/variations.csv $RETRAINED,all,eer,2)" \
        "$(listed_eer leaky.retrained.tsv leaky.retrained.tsv $list.enrolls $list.trials)" 0.001

    near "$(cell out/results.csv "$RETRAINED,accent=*,variation_correlation,")" "$(awk -F, -v subject="$RETRAINED,accent=" '
        index($0, subject) == 1 && $7 == "subgroup_bias" { if ($8 == 1) x[$6] = $9; else y[$6] = $9 }
        END { for (g in x) { n++; a += x[g]; b += y[g]; aa += x[g] ^ 2; bb += y[g] ^ 2; ab += x[g] * y[g] }
              print (n * ab - a * b) / sqrt((n * aa - a * a) * (n * bb - b * b)) }' out/variations.csv)" 1e-5
}

# The report is a view of the figures that were just checked.
shows_them() {
    local name
    for name in det-sex-leaky-tuned-retrained det-sex-and-accent-leaky-tuned-retrained bias-accent-timbre-opaque-leaky \
        variations-accent-leaky-fusion-weighted-fusion confusion-opaque-accents wer-sex-leaky strongest-speaker; do
        holds out/figures/$name.svg "</svg>"
    done
        same "$(grep -c '>[fm]</text>' out/figures/bias-sex-fusion-opaque-leaky.svg)" 2
    for name in speaker-eer:$RETRAINED,all,eer accent-eer:original,style,original,pretrained,accent,all,eer \
        accent-recall-accents:leaky,accents,,pretrained,accent-id,all,war wer-sex:leaky,words,,pretrained,asr,sex=m,wer \
        groups-sex-leaky-tuned-retrained:$RETRAINED,sex=m,eer; do
        holds "out/tables/${name%:*}.tex" "$(printf %.1f "$(cell out/results.csv "${name#*:},")e2")"
    done
}

test_every_figure_matches_the_planted_truth() {
    plant
    local system given=()
    for system in original opaque leaky; do
        given+=(--embeddings $system:timbre=$system.timbre.tsv --embeddings $system:style=$system.style.tsv
            --predictions $system:accents=$system.labels --transcripts $system:words=$system.text)
    done
    voxleak audit --original corpus.tsv "${given[@]}" --embeddings leaky/retrained:tuned=leaky.retrained.tsv \
        --transcripts leaky/retrained:words=leaky.retrained.text --by sex,accent --impostors same-sex \
        --own-copy --variations 2 --replicates 200 -q -o out --tables >tables
    agrees out '^[a-z]+$' "$(grep -cP '^[a-z]+\t' "$FIXTURES/planted/expected.tsv")"
    finds_what_was_planted
    builds_balanced_benchmarks
    shows_them

    holds tables "Accent verification EER"
    grep -qE "^leaky .* $(printf %.2f "$(cell out/results.csv $RETRAINED,all,eer,)e2")( |\$)" tables
    grep -qE '^opaque \(accents\) +7.92 +7.92 +7.69 +1.00 +85.00 ' tables
}

test_separate_enrolment_and_back_ends_fitted_on_other_speakers() {
    plant
    (head -1 others.tsv && tail -n +2 others.tsv | sort | sed -n 1,100p) >ten.tsv
    local given=(--original corpus.tsv --embeddings leaky:timbre=leaky.timbre.tsv
        --embeddings leaky/enrol:timbre=leaky.enrol.tsv --embeddings leaky/fit:timbre=others.timbre.tsv
        --impostors same-sex-accent --replicates 0 -q)
    voxleak audit "${given[@]}" --fit leaky=others.tsv -o wccn >/dev/null
    voxleak audit "${given[@]}" --fit leaky=ten.tsv --back-end lda -o lda >/dev/null
    agrees . / 5
    lacks wccn/run.json "one run"
    same "$(cell wccn/results.csv leaky,timbre,ignorant,pretrained,speaker,all,eer, $STATUS)" \
        "not computed: no embeddings of the enrolment side"
    exits 1 "must be fitted on other speakers" voxleak audit "${given[@]}" --fit leaky=corpus.tsv -o out
}
