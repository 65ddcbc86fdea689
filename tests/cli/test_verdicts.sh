# The three verdicts, and the controls of --require. Each control has an input that must pass it,
# and one that must fail.
. "$ROOT/tests/cli/audit_lib.sh"
. "$ROOT/tests/cli/people.sh"

# audit ORIGINAL SYSTEM [FLAG]...: of two such files.
audit() {
    voxleak audit -q --original corpus.tsv --embeddings "original:net=$1.tsv" \
        --embeddings "anon:net=$2.tsv" --replicates "${REPLICATES:-200}" --variations 0 --tables -o out "${@:3}"
}

# verdict [GROUP [TASK [FIELD]]]: that of the system `anon`, from run.json.
verdict() {
    jq -r --arg group "${1:-all}" --arg task "${2:-speaker}" ".verdicts[] |
        select(.system == \"anon\" and .task == \$task and .group == \$group) | .${3:-verdict}" out/run.json
}

# shows VERDICT [CAUSE]: the record, the sheet, the terminal and the page agree.
shows() {
    same "$(verdict)" "$1"
    grep -q "^anon,.*,speaker,all,\"\?$1\"\?," out/verdicts.csv
    grep -qE "^ ?[-0-9]+ anon +$1 " stdout
    holds out/report.html "Verdict: $1."
    tr -s '\n ' ' ' <stdout >unwrapped
    for file in unwrapped out/run.json out/verdicts.csv out/report.html; do holds "$file" "${2:-}"; done
}

HIDDEN="not recognised by these attackers"

test_a_system_that_hides_voices_is_not_recognised() {
    people 60 && vectors clear 1 3 && vectors hidden 2 0
    exits 0 "" audit clear hidden --require 'eer>=30%' --require 'group-eer>=30%' --require 'rank1<=20%' --by sex
    shows "$HIDDEN"
    same "$(verdict sex=f) $(verdict sex=m)" "$HIDDEN $HIDDEN"
    same "$(jq -r '.requirements[0].verdict' out/run.json)" "$HIDDEN"
    same "$(jq -r '.verdicts[0] | .system + " " + .verdict' out/run.json)" "original recognised"
    between "$(cell out/results.csv original,net,original,fitted,speaker,all,eer,)" 0 0.05
}

test_a_leak_is_recognised_even_in_few_speakers() {
    people 60 && vectors clear 1 3 && vectors faint 2 0.19
    exits 0 "" audit clear faint
    shows recognised
    between "$(verdict all speaker value)" 0.35 0.47
    people 8 && vectors clear 1 3 && vectors leaky 2 1.5
    exits 3 "" audit clear leaky --require 'eer>=40%'
    shows recognised
}

test_too_few_speakers_are_inconclusive() {
    people 8 3 && vectors clear 1 3 && vectors hidden 2 0
    exits 0 "" audit clear hidden
    shows inconclusive "8 speakers are too few to tell"
    [[ $(verdict all speaker remedy) =~ About\ ([0-9]+)\ speakers ]]
    between "${BASH_REMATCH[1]}" 9 500
    people 4 && vectors clear 1 3 && vectors hidden 2 0
    exits 4 "" audit clear hidden --require 'eer>=10%'
    shows inconclusive "It rests on 4 speakers"
}

test_a_blind_attacker_proves_nothing() {
    people 60 && vectors random 1 0 && vectors hidden 2 0 && vectors weak 3 0.22 && vectors clear 4 3
    for rule in 'eer>=30%' 'group-eer>=30%' 'rank1<=20%' 'original:eer>=30%'; do
        exits 4 "" audit random hidden --require "$rule" --by sex
        holds stdout "The attackers are not shown to work"
    done
    shows inconclusive "The attackers are not shown to work"
    exits 4 "" audit weak hidden --require 'eer>=30%'
    same "$(jq -r '.verdicts[0].verdict' out/run.json) $(verdict)" "recognised inconclusive"

    # A model that works vouches for no system that it never met, nor does their fusion.
    exits 4 "" audit random hidden --embeddings original:good=clear.tsv --require 'eer>=30%'
    shows inconclusive "The attackers are not shown to work"
    exits 0 "" audit random hidden --embeddings original:good=clear.tsv --embeddings anon:good=hidden.tsv \
        --require 'eer>=30%'
}

test_originals_that_were_not_scored_are_named() {
    people 60 && vectors clear 1 3 && vectors hidden 2 0
    for key in anon:net anon/retrained:net; do
        exits 4 "" voxleak audit -q --original corpus.tsv --embeddings $key=hidden.tsv --require 'eer>=30%' -o out
        shows inconclusive "No model was scored both on the original speech"
    done
    # The second run leaves the only model that works with the ignorant attack alone.
    vectors second 3 0
    exits 4 "" audit clear hidden --embeddings anon/enrol:other=second.tsv --require 'eer>=30%'
    shows inconclusive "as an informed attacker"
}

test_each_group_has_its_own_verdict_and_control() {
    people 120 && vectors clear 1 3 && vectors uneven 2 's % 2 * 0.6' && vectors men 3 '3 - s % 2 * 3' && vectors hidden 4 0
    exits 0 "" audit clear uneven --by sex --pairs 60
    same "$(verdict sex=f), $(verdict sex=m)" "recognised, $HIDDEN"
    grep -qE "^speaker: sex=f .* recognised$" stdout
    exits 4 "" audit men hidden --by sex --pairs 60 --require 'group-eer>=30%'
    same "$(verdict sex=f), $(verdict sex=m)" "inconclusive, $HIDDEN"
    holds stdout "for sex=f"
}

test_a_few_exposed_speakers_do_not_hide_in_the_mean() {
    people 200 && vectors clear 1 3 && vectors holes 2 's <= 7 ? 3 : 0'
    exits 0 "" audit clear holes --pairs 6 --back-end none
    shows inconclusive "clearly over twice as often as a guess"
}

test_missing_evidence_is_no_privacy() {
    people 60 && vectors clear 1 3 && vectors hidden 2 0
    REPLICATES=3 exits 4 "" audit clear hidden --require 'eer>=30%'
    shows inconclusive "3 bootstrap replicates are too few"
    grep -v '^[1-3]-' hidden.tsv >most.tsv && grep -v '^[1-7]-' hidden.tsv >fewer.tsv
    exits 0 "" audit clear most --skip-bad --require 'eer>=30%'
    exits 4 "" audit clear fewer --skip-bad --require 'eer>=30%'
    shows inconclusive "42 of 360 utterances were left out as bad"
}

# labels NAME EXPRESSION: a prediction for each utterance; in the awk expression, `truth` counts
# the accents from 0 and `any` is a random one.
labels() {
    awk 'BEGIN { state = 1; split("irish scots welsh", accents, " ") }
         NR > 1 { state = state * 48271 % 2147483647; any = int(state / 7) % 3; truth = $2 % 3
                  print $1, accents[1 + ('"$2"')] }' corpus.tsv >"$1"
}

test_a_classifier_gets_verdicts_and_controls_too() {
    people 90 && labels right truth && labels random any && labels swapped '(truth + 1) % 3'
    classify() {
        voxleak audit -q --original corpus.tsv --predictions "original:id=$1" --predictions "anon:id=$2" \
            --require 'war<=60%' -o out
    }
    exits 0 "" classify right random
    same "$(verdict all accent-id), $(verdict accent=irish accent-id)" "$HIDDEN, $HIDDEN"
    shows inconclusive "It was not tested: no model gives embeddings."
    exits 3 "" classify right right
    same "$(verdict all accent-id) $(verdict accent=irish accent-id)" "recognised recognised"
    exits 4 "" classify random random
    same "$(verdict all accent-id)" inconclusive
    exits 4 "" classify right swapped # never right, and yet it tells each accent
    same "$(verdict all accent-id) $(verdict accent=irish accent-id)" "recognised inconclusive"
}

test_fusions_of_different_models_are_not_compared() {
    people 20 && vectors a 1 1 && vectors b 2 0.2 && vectors c 3 3
    local given=() system model
    for system in original one two; do for model in a b; do given+=(--embeddings $system:$model=$model.tsv); done; done
    differences() {
        voxleak audit -q --original corpus.tsv "${given[@]}" "$@" --replicates 100 -o out >/dev/null
        awk -F, '$2 == "fusion" && $3 == "lazy-informed" && $5 == "speaker" && $7 == "eer_difference" { print $1, $8, $9 }' out/results.csv | xargs
    }
    same "$(differences)" "one original 0 two original 0 two one 0"
    same "$(differences --embeddings original:c=c.tsv --embeddings one:c=c.tsv)" "one original 0"
}

test_a_model_that_nothing_can_score_is_not_run() {
    . "$ROOT/tests/cli/corpus.sh"
    voices in 2 2 && tiny asr
    exits 0 "asr is not run: the corpus has no reference texts" voxleak audit --original in -m asr -m fbank-stats -o out
    same "$(voxleak cache --json | jq -c '[.models[].model]')" '["fbank-stats"]'
    holds out/run.json "Word error rate: the corpus has no reference texts."
}

test_a_skipped_copy_that_is_its_original_is_still_a_leak() {
    . "$ROOT/tests/cli/corpus.sh"
    voices in 6 2
    voxleak anonymise -q in --alpha 0.8 -o anon
    local call=(voxleak audit -q --original in --system anon=anon -m fbank-stats --skip-bad -o out)
    "${call[@]}" >/dev/null
    same "$(verdict all speaker cause | grep -c 'original recordings')" 0
    cp in/s3/1.wav anon/s3/1.wav
    exits 0 "1 of the files of anon, such as anon/s3/1.wav, are the original recordings" "${call[@]}"
    same "$(verdict all speaker controls) $(verdict all speaker cause | grep -c 'original recordings')" "failed 1"
}
