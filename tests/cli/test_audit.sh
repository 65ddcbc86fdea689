. "$ROOT/tests/cli/audit_lib.sh"
. "$ROOT/tests/cli/corpus.sh"

ORIGINAL=original,timbre,original,pretrained,speaker
LAZY=leaky,timbre,lazy-informed,pretrained,speaker

# 26 planted speakers, and audits of them.
small() {
    plant -v per_accent=2
}

audit() {
    voxleak audit --original "${CORPUS:-corpus.tsv}" --embeddings original:timbre=original.timbre.tsv \
        --embeddings leaky:timbre=leaky.timbre.tsv --replicates 200 "$@"
}

test_threads_and_the_order_of_rows_change_nothing() {
    small
    local more=(--embeddings original:style=original.style.tsv --embeddings leaky:style=leaky.style.tsv
        --predictions leaky=leaky.labels --transcripts leaky=leaky.text --by sex -q)
    audit "${more[@]}" --threads 1 -o one >one.txt
    (head -1 corpus.tsv && tail -n +2 corpus.tsv | rev | sort | rev) >shuffled.tsv
    for file in leaky.*; do tac "$file" >reversed && mv reversed "$file"; done
    CORPUS=shuffled.tsv audit "${more[@]}" --threads 3 -o three >three.txt
    diff -r -x run.json -x report.html -x inputs.tex -x .voxleak-audit one three
    cmp one.txt three.txt
    audit "${more[@]}" --seed 1 -o seeded >/dev/null
    ! cmp -s {one,seeded}/results.csv || fail "the seed changes nothing"
}

test_a_back_end_learns_nothing_from_shuffled_speakers() {
    plant -v per_accent=4 -v timbre=600
    awk -F '\t' -v OFS='\t' 'NR == 1 { print "utt", "speaker"; next }
        { state = (state + NR) * 48271 % 2147483647; print $1, "s" state % 52 }' corpus.tsv >shuffled.tsv
    local fitted=leaky,timbre,semi-informed,fitted,speaker,all,eer, kind
    for kind in wccn lda; do
        CORPUS=shuffled.tsv audit --back-end $kind -q -o out >/dev/null
        near "$(cell out/results.csv $fitted)" 0.5 0.025
    done
    audit -q -o out >/dev/null
    between "$(cell out/results.csv $fitted)" 0 "$(cell out/results.csv $LAZY,all,eer, $LOW)"
}

test_exported_lists_can_be_imported() {
    small
    audit --pairs benchmark --by sex --benchmark-speakers 6 -q -o built >/dev/null
    same "$(cell built/results.csv $LAZY,all,eer, $SPEAKERS)" 12
    audit --trials built/trials/speaker.trials --enrolls built/trials/speaker.enrolls -q -o again >/dev/null
    same "$(cell again/results.csv $LAZY,all,eer,)" "$(cell built/results.csv $LAZY,all,eer,)"

    mv built drawn
    audit --pairs 7 -q -o drawn >/dev/null
    same "$(ls drawn/trials | xargs)" "accent.trials speaker.trials"
    same "$(cell drawn/results.csv $ORIGINAL,all,eer, $TRIALS)" $((26 * 14))
    awk '{ print $3 == "target", $1 ".wav", $2 ".wav" }' drawn/trials/speaker.trials >voxceleb.txt
    audit --trials voxceleb.txt -q -o again >/dev/null
    near "$(cell again/results.csv $LAZY,all,eer,)" "$(cell drawn/results.csv $LAZY,all,eer,)" 1e-7
}

test_a_listed_trial_belongs_to_its_enrolled_speaker() {
    small
    printf '%s\n' 'us-1-0 us-1-1 target' 'us-1-0 us-0-1 nontarget' 'us-1-0 us-0-2 nontarget' \
        'us-0-0 us-0-1 target' 'us-0-0 us-1-1 nontarget' 'us-0-0 us-0-0 target' >list
    audit --trials list --by sex -q -o out >/dev/null
    same "$(cell out/results.csv $ORIGINAL,sex=f,nontargets,)" 2
    same "$(cell out/results.csv $ORIGINAL,sex=m,targets,)" 1
    holds out/run.json "1 listed trials were left out"

    echo 'us-1-0 us-0-3 target' >>list
    exits 1 "list:7: the list calls this a target, but the corpus has speakers us-1 and us-0" audit --trials list -o out
    echo 'us-1-0 nobody-3 nontarget' >list
    exits 1 "list:1: the corpus has no utterance 'nobody-3'" audit --trials list -o out
}

test_requirements_are_judged_by_the_interval() {
    small
    local given=(--transcripts leaky=leaky.text --by sex -q -o out)
    exits 0 "" audit "${given[@]}" --require 'wer <= 0.4' --require 'leaky:wer<=40%'
    exits 3 "" audit "${given[@]}" --require 'eer>=5%' --require 'group-wer<=20%'
    holds stdout "group-wer<=20% on leaky: missed"
    holds stdout "for sex=m"
    exits 4 "" audit "${given[@]}" --require "eer>=$(grep '^leaky.*,speaker,all,eer_strongest' out/results.csv | cut -d, -f9)"
    exits 4 "" audit "${given[@]}" --require 'war<=10%'
    same "$(jq -r '.requirements[0].outcome' out/run.json)" "not enough data"
    exits 4 "" audit --by accent --require 'group-eer>=0' -o out
    exits 2 "in quotes" audit --require 'eer>=30' -o out
    exits 2 "go with >=" audit --require 'eer<=30%' -o out
    exits 2 "no system 'b3'" audit --require 'b3:eer>=30%' -o out
}

test_an_inverted_eer_is_not_privacy() {
    small
    awk -F '\t' -v OFS='\t' '{ for (i = 2; i <= NF; i++) $i = -$i } 1' original.timbre.tsv >leaky.timbre.tsv
    exits 3 "not more privacy" audit --embeddings leaky/enrol:timbre=opaque.timbre.tsv --require 'eer>=30%' -o out
    local headline=leaky,timbre,ignorant,pretrained,speaker,all,eer_strongest,
    between "$(cell out/results.csv $headline)" 0.9 1
    same "$(cell out/results.csv $headline $STATUS)" inverted
}

test_missing_outputs_stop_the_audit_or_are_listed() {
    small
    sed -i '/^us-0-3\t/d; /^irish-1-0\t/d' leaky.timbre.tsv
    exits 1 "corpus.tsv:5: us-0-3 has no embedding in leaky.timbre.tsv" audit -o out
    holds stderr "irish-1-0 has no embedding"
    [ ! -e out ]
    exits 0 "2 of 260 utterances were left out" audit --skip-bad -o out
    holds out/exclusions.csv leaky,us-0-3,
    same "$(cell out/results.csv $ORIGINAL,all,targets,)" $((24 * 45 + 2 * 36))
    same "$(jq .corpus.excluded out/run.json)" 2

    exits 1 "none of its ids is in the corpus" audit --embeddings b2:timbre=others.timbre.tsv -o out
    cut -f1-9 opaque.timbre.tsv >short.tsv
    exits 1 "have 8 values, but others of timbre have 16" audit --embeddings b2:timbre=short.tsv -o out
}

test_accents_are_mapped_to_labels() {
    small
    sed -i 's/\tIrish\t/\tGaelic\t/' corpus.tsv
    local given=(--original corpus.tsv --predictions original:c=labels -o out) id=original,c,,pretrained,accent-id
    awk '{ split($1, parts, "-"); print $1, parts[1], 0.9 }' original.labels | sed '/^irish/s/irish 0/us 0/' >labels
    exits 0 "never predicts 'Gaelic'" voxleak audit "${given[@]}"
    near "$(cell out/results.csv $id,all,war,)" 0.923077 1e-6
    voxleak audit "${given[@]}" -q --accent-map gaelic= >/dev/null
    same "$(cell out/results.csv $id,all,war,) $(cell out/results.csv $id,all,war, $SPEAKERS)" "1 24"
    same "$(jq -c '[.accent_labels[] | select(.accent | test("Gaelic|NZ")) | .label]' out/run.json)" '[null,"newzealand"]'

    (echo 'Label;ID' && awk '{ print $2 ";" $1 "\r" }' labels) >table && mv table labels
    voxleak audit "${given[@]}" -q --accent-map Gaelic=US >/dev/null
    same "$(cell out/results.csv $id,accent=us,recall,) $(cell out/results.csv $id,accent=us,recall, $TRIALS)" "1 40"
}

test_accents_match_in_any_case_and_unicode_form() {
    small
    sed -i 's/\tIrish\t/\tÉireannach\t/' corpus.tsv
    local given=(-q --original corpus.tsv --predictions original:c=labels -o out) id=original,c,,pretrained,accent-id typed
    for typed in éireannach $'E\xcc\x81IREANNACH'; do
        awk '{ split($1, parts, "-"); print $1, parts[1] }' original.labels | sed "s/ irish$/ $typed/" >labels
        voxleak audit "${given[@]}" >/dev/null
        same "$(cell out/results.csv $id,all,war,)" 1
        voxleak audit "${given[@]}" --accent-map "$typed=" >/dev/null
        same "$(cell out/results.csv $id,all,war, $SPEAKERS)" 24
    done
    sed -i "s/ $typed$/ eireannach/" labels # another letter
    voxleak audit "${given[@]}" >/dev/null
    near "$(cell out/results.csv $id,all,war,)" 0.923077 1e-6
}

test_names_stay_text() {
    small
    sed -i 's/\tus-0\t/\t=1+1\t/; s/\tus-1\t/\t<script>\t/; s/\tIrish\t/\t=1+1\t/; s/\tNZ\t/\ta_b\&c%, "x"\t/' corpus.tsv
    sed -i 's/\tEngland\t/\t\x1b[2J\t/' corpus.tsv
    audit --embeddings '=2+2:@m=opaque.timbre.tsv' --predictions original=original.labels --by accent -q -o out --tables >tables
    holds out/speakers.csv ",all,'=1+1,5,"
    holds out/speakers.csv ",all,<script>,5,"
    holds out/confusion.csv ",all,'=1+1,'=1+1,"
    holds out/results.csv ',"accent=a_b&c%, ""x""",eer,'
    holds out/results.csv "'=2+2,'@m,lazy-informed,"
    if grep -E '(^|,)"?[=@+]' out/*.csv; then fail "a cell is a formula"; fi
    lacks tables $'\x1b'
}

test_json_holds_the_record_and_every_row() {
    small
    awk '{ print "a" NR, "b" NR, NR / 10, (NR == 2 || NR > 5 ? "target" : "nontarget") }' <(seq 8) >validation
    audit --json --eer rocch --validation leaky=validation -q -o out >all.json
    same "$(jq '.results | length' all.json)" $(($(wc -l <out/results.csv) - 1))
    cmp <(jq -S .run all.json) <(jq -S . out/run.json)
    same "$(jq -r '.run.inputs[] | select(.path == "leaky.timbre.tsv") | .sha256' all.json)" \
        "$(sha256sum <leaky.timbre.tsv | cut -d' ' -f1)"
    near "$(cell out/results.csv $LAZY,all,eer,)" "$(cell out/results.csv $LAZY,all,eer_rocch,)" 1e-9
    near "$(jq '.results[] | select(.metric == "eer_validation") | .value' all.json)" 0.1875 1e-9 # the hull: (3/4, 0) to (0, 1/4)
    holds out/run.json "Both sides of leaky's informed trials come from one run"
}

test_each_model_gets_its_tasks() {
    voices in 6 3
    voxleak anonymise in --alpha 0.8 -q -o anon
    tiny e-vpc && tiny genaid && tiny asr
    awk 'BEGIN { print "utt,path,speaker,accent,text"; split("Scotland Irish Martian", accents)
        for (s = 1; s <= 6; s++) for (u = 1; u <= 3; u++)
            print "s" s "/" u ",in/s" s "/" u ".wav,s" s "," accents[1 + s % 3] ",a b c" }' >corpus.csv
    cp home/models/e-vpc.safetensors tuned.safetensors
    exits 0 "genaid has no label for the accent 'Martian'" voxleak audit --original corpus.csv --system b2=anon \
        -m e-vpc -m genaid -m asr -m asr:1 --retrained b2=./tuned.safetensors --retrained b2=asr -o out
    same "$(awk -F, '$1 == "b2" && $6 == "all" && $7 ~ /^(eer|war|wer)$/ && $3 !~ /ignorant|lazy/ && $5 != "accent" && $9 != "" {
        print $2 "/" $4 "/" $5 }' out/results.csv | xargs)" \
        "$(echo {e-vpc,genaid,asr:1}/{fitted,normalised}/speaker tuned/{fitted,retrained,normalised}/speaker fusion/{fused,weighted}/speaker) genaid/pretrained/accent-id asr/pretrained/asr asr/retrained/asr"
    same "$(cell out/results.csv original,genaid,,pretrained,accent-id,all,war, $STATUS)" "too few speakers"

    # What the other commands print can be imported, and gives the same figures.
    local probe=original,asr:1,original,pretrained,speaker,all,eer, row
    voxleak embed -q -m asr:1 corpus.csv -o vectors.npz
    voxleak classify -q -m genaid corpus.csv >labels
    voxleak transcribe -q -m asr corpus.csv >text
    voxleak audit -q --original corpus.csv --embeddings original:asr:1=vectors.npz --standardise asr:1 \
        --predictions original:genaid=labels --accent-map Martian= --transcripts original:asr=text -o imported >/dev/null
    for row in $probe original,genaid,,pretrained,accent-id,all,war, original,asr,,pretrained,asr,all,wer,; do
        same "$(cell imported/results.csv $row)" "$(cell out/results.csv $row)"
    done
}

test_wrong_calls_are_named() {
    small
    exits 2 "--original CORPUS is missing" voxleak audit -m fbank-stats -o out
    exits 2 "-o DIR is missing" audit
    exits 2 "give a model" voxleak audit --original corpus.tsv -o out
    exits 2 "the form is --system NAME=CORPUS" audit --system anon -o out
    exits 2 "cannot be a name" audit --system ../x=anon -o out
    exits 2 "already given" audit --embeddings leaky:timbre=opaque.timbre.tsv -o out
    exits 2 "It has: sex accent" audit --by age -o out
    exits 2 "names gender twice" audit --by sex,gender -o out
    exits 2 "any, same-sex or same-sex-accent" audit --impostors all -o out
    exits 2 "no \`recording\` column" audit --exclude recording -o out
    exits 2 "no speaker has the accent 'Welsh'" audit --accent-map Welsh=english -o out
    exits 2 "no anonymised system 'b9'" audit --level b9=speaker -o out
    [ ! -e out ]
    seq 5000 | awk 'BEGIN { print "utt,speaker" } { print $1 "," $1 % 50 }' >large.csv
    seq 5000 | awk '{ print $1 "\t1\t" $1 }' >large.tsv
    exits 1 "draw fewer with --pairs N" voxleak audit --original large.csv --embeddings original=large.tsv --pairs weighted -o out
    voxleak audit -q --original large.csv --embeddings original=large.tsv --pairs 20 -o out >/dev/null
}
