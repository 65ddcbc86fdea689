# Outputs made elsewhere, as other programs write them.
. "$ROOT/tests/cli/audit_lib.sh"

# Six utterances of three words each. The recogniser gets one word of each wrong, and the
# classifier calls every accent "Zone 1": a WER of 1/3, and a WAR of 1/2.
SAID='send the text' HEARD='send a text'
corpus() {
    { echo utt,speaker,accent,text && each "@,s%,Zone %,$SAID"; } >corpus.csv
}

# each ROW: the row for each utterance, with its id for @, its speaker for % and its number for #.
each() {
    local n row
    for n in 1 2 3 4 5 6; do
        row=${1//@/u$n} row=${row//%/$((n % 2 + 1))}
        printf '%b\n' "${row//#/$n}"
    done
}

# table HEADER ROW
table() {
    { [ -z "$1" ] || printf '%b\n' "$1"; each "$2"; } >file
}

# imported KIND [FLAG]...: audits ./file.
imported() {
    voxleak audit --original corpus.csv "--$1" "original:x=${FILE:-file}" --replicates 10 -o out "${@:2}"
}

wer_is() {
    exits 0 '' imported transcripts
    near "$(cell out/results.csv original,x,,pretrained,asr,all,wer,)" "$1" 1e-6
}

war_is() {
    exits 0 '' imported predictions
    near "$(cell out/results.csv original,x,,pretrained,accent-id,all,war,)" "$1" 1e-6
}

test_transcripts_are_found_under_any_header() {
    corpus
    table 'file\ttext\tlanguage' "@\t$HEARD\ten" && wer_is 0.333333
    table 'Run 7\n,Clip Key,Whisper,seconds' "#,@,$HEARD,2.5" && wer_is 0.333333
    table 'id;path;ASR output;confidence' "#;/anon/@.wav;$HEARD;0,9" && wer_is 0.333333
    table 'utt duration hyp' "@ 2.5 $HEARD" && wer_is 0.333333
    table '' "@,$HEARD" && wer_is 0.333333
    table 'u9\tthe truth' "@\t$HEARD" && wer_is 0.333333
    table 'u9 id text name' "@ $HEARD" && wer_is 0.333333
}

test_transcripts_that_can_be_misread_are_refused() {
    corpus
    table 'id\ttext\tlanguage' "@\t$HEARD\ten"
    sed -i '4s/$/\tstray/' file
    exits 1 'file:4: 4 cells under a header of 3' imported transcripts
    table '' "@\t$HEARD\ten"
    exits 1 'file:1: 3 columns, and no header' imported transcripts
    table 'id text language' "@ $HEARD en"
    exits 1 "spaces do not show where the column 'text'" imported transcripts
    table '' "@ $HEARD 0.9#"
    exits 1 'a column of times or scores' imported transcripts
    table '' "@ 0.0 #.5 $HEARD"
    exits 1 'a column of times or scores' imported transcripts
}

test_the_truth_is_not_taken_for_the_output() {
    corpus
    for header in id,text,pred_text id,text,prediction id,reference,text id,transcript,text id,truth,w2v; do
        table $header "@,$SAID,$HEARD" && wer_is 0.333333
    done
    for header in id,label,pred id,y_true,y_pred id,accent,label 'id,label,Predicted Accent'; do
        table "$header" '@,Zone %,Zone 1' && war_is 0.5
    done
    table id,text,predicted_language,asr_model "@,$HEARD,en,small" && wer_is 0.333333
    table id,expected_output,model_output "@,$SAID,$HEARD" && wer_is 0.333333
    table id,pred_text,pred_id,label "@,$HEARD,#,Zone 1" && war_is 0.5
    table id,label,pred_prob,pred '@,Zone %,0.#,Zone 1' && war_is 0.5

    table id,text,w2v "@,$SAID,$HEARD"
    exits 1 "either of the columns 'text' and 'w2v'" imported transcripts
    table id,text,w2v "@,$SAID.,$HEARD"
    exits 0 "'text' is taken for the model's output, and not 'w2v'" imported transcripts
    table id,hyp_small,hyp_large "@,$SAID,$HEARD"
    exits 1 "'hyp_small' and 'hyp_large'" imported transcripts
    table id,reference "@,$SAID"
    exits 1 "no column holds the model's transcripts" imported transcripts
    table '' '@\tZone %\tZone 1'
    exits 1 '3 columns, and no header' imported predictions
}

test_json_records_are_a_table() {
    corpus
    table '' '{"audio_filepath": "/a/@.wav", "duration": 2.5, "text": "'"$SAID"'", "pred_text": "'"$HEARD"'"}'
    wer_is 0.333333
    cp file nemo
    jq -s 'map({key: .audio_filepath, value: {hyp: .pred_text}}) | from_entries' nemo >file && wer_is 0.333333
    jq -c '.pred_text = null' nemo >file && wer_is 1
    jq -c '.pred_text |= [.]' nemo >file
    exits 1 'file:1: its pred_text is a list' imported transcripts
    each '{"id": "@", "label": "Zone 1", "probability": 0.6, "probabilities": {"Zone 1": 0.6}}' | jq -s . >file
    war_is 0.5
}

test_the_wrong_file_is_noticed() {
    corpus
    table id,text,hyp "@,$SAID,"
    exits 0 'every transcript is empty' imported transcripts
    echo id,hyp >file
    exits 1 'file: it has no rows' imported transcripts
    { echo utt,speaker,text && seq 60 | awk '{ print "u" $1 ",s" $1 % 6 ",word " $1 }'; } >corpus.csv
    FILE=corpus.csv exits 0 'every transcript is its reference' imported transcripts
}

test_a_label_keeps_its_number_and_loses_its_score() {
    corpus
    for row in '@\tZone 1' '@ Zone 1' '@ Zone 1 0.9#' '@ Zone 1 1' '@\tZone 1\t1' '@,Zone 1,0.5' '@ Zone 1 -0.2'; do
        table '' "$row" && war_is 0.5
    done
}

vectors() {
    table "$1" "$2"
    mv file file.csv
    FILE=file.csv
}

# Each speaker has a direction of their own, which a column of large numbers would hide.
test_a_label_is_no_dimension() {
    corpus
    vectors utt,age,e0,e1 '@,#0,1.5,%.0#'
    exits 0 '' imported embeddings
    same "$(cell out/results.csv original,x,original,pretrained,speaker,all,eer,)" 0

    { echo utt,speaker && seq 12 | awk '{ print "u" $1 ",s" $1 % 3 }'; } >corpus.csv
    seq 12 | awk -v OFS=, '{ print "u" $1, sin($1), cos($1), 20 + $1 }' >file.csv
    exits 1 'column 4 holds whole numbers' imported embeddings
}

test_a_spoilt_embedding_is_one_bad_utterance() {
    corpus
    for spoilt in nan,nan 0,0 ','; do
        vectors '' '@,1.5,%.0#'
        sed -i "3s/,.*/,$spoilt/" file.csv
        exits 1 'the embedding of u3 in file.csv is' imported embeddings
        exits 0 '' imported embeddings --skip-bad
        holds out/exclusions.csv original,u3,
    done
}

test_embeddings_come_through_a_kaldi_list() {
    corpus
    vectors '' '@,1.5,%.0#'
    imported embeddings -q >/dev/null && mv out expected
    mkdir exp
    each '@ [ 1.5 %.0# ]' >exp/x.ark
    awk '{ print $1, "exp/x.ark:" offset + 3; offset += length($0) + 1 }' exp/x.ark >exp/x.scp
    FILE=exp/x.scp exits 0 '' imported embeddings
    cmp {expected,out}/results.csv
    holds out/run.json "$(sha256sum <exp/x.ark | cut -c1-64)"
}

test_ids_may_differ_by_a_path_or_an_extension() {
    corpus
    for id in @.wav /data/anon/@.FLAC 'D:\\\\anon\\\\@.wav' @.wav.txt; do
        table '' "$id $HEARD" && wer_is 0.333333
    done
    holds stderr "such as 'u1.wav.txt' to 'u1'"
    { each "anon/@.wav $HEARD" && each "original/@.wav $SAID"; } >file
    exits 1 "'anon/u1.wav' fits several" imported transcripts
    table '' "@.mic2 $HEARD"
    exits 1 'none of its ids' imported transcripts

    { echo utt,path,speaker,text && each "@,wav/s%/take#.wav,s%,$SAID"; } >corpus.csv
    table '' "anon/s%/take#.flac $HEARD" && wer_is 0.333333
}

test_trial_lists_may_name_files() {
    corpus
    vectors '' '@,1.5,%.0#'
    printf '%s\n' '1 dev/u1.wav dev/u3.wav' '0 dev/u1.wav dev/u4.wav' '1 s1 dev/u4.wav' >list
    echo /abs/u2.flac >enrolls
    exits 0 '' imported embeddings --trials list --enrolls enrolls
    same "$(cell out/results.csv original,x,original,pretrained,speaker,all,targets,)" 2
    echo '1 dev/u1.wav eval/u3.wav' >>list
    exits 1 "list:1: 'dev/u3.wav' fits several" imported embeddings --trials list
}
