# JSON and gzipped lists, and what is listed twice.
. "$ROOT/tests/cli/audit_lib.sh"
. "$ROOT/tests/cli/corpus.sh"

audit() {
    voxleak audit --original "$1" -m fbank-stats --replicates 10 -o out "${@:2}"
}

# "TARGETS NON-TARGETS"
trials() {
    local row="original,${1:-fbank-stats},original,pretrained,speaker,all"
    echo "$(cell out/results.csv "$row,targets,") $(cell out/results.csv "$row,nontargets,")"
}

# refused TEXT JSON
refused() {
    printf '%s\n' "$2" >m.json
    exits 1 "$1" stats m.json
}

# The lists were written by the toolkits themselves, in tests/reference/manifests.py.
test_the_toolkits_manifests_equal_their_csv() {
    cp -r "$FIXTURES/manifests" lists
    local n list
    for n in 1 2; do
        clip audio/ann/$n.wav $n 0.5 && clip audio/bob/$n.wav 2$n 0.75
        sox audio/ann/$n.wav audio/bob/$n.wav audio/meeting$n.wav
        sox -M audio/ann/$n.wav audio/bob/$n.wav audio/call$n.wav trim 0 0.5
    done
    for list in lists/*/*; do
        case $list in */equal.csv | *recordings*) continue ;; esac
        audit "${list%/*}/equal.csv" -q >/dev/null && mv out/results.csv expected.csv
        same "$(vector "$list" | sort)" "$(vector "${list%/*}/equal.csv" | sort)"
        audit "$list" -q >/dev/null
        cmp out/results.csv expected.csv || fail "$list"
        same "$(trials)" "2 4"
    done
    audit lists/whole/lhotse_cuts.jsonl.gz --by sex,accent -q >/dev/null
    holds out/results.csv 'sex=f;accent=irish'
}

test_json_is_read_however_it_is_laid_out() {
    clip a.wav 1 && clip b.wav 2
    stats -q a.wav b.wav >expected
    local json
    for json in '[{"path": "a.wav"}, {"Path": "b.wav", "notes": ["}", {"x": "\"{"}]}]' \
        $'\xef\xbb\xbf{"wav": "b.wav"}\r\n\r\n{\r\n "wav": "a.wav"\r\n}\r\n' \
        '{"id": "a", "audio": {"path": "a.wav"}} {"id": "b", "audio": {"path": "b.wav"}}' \
        '{"a": {"wav": {"file": "{data_root}/a.wav"}}, "b": {"wav": "b.wav", "length": null}}' \
        '{"audio_filepath": "a.wav", "duration": 0.49} {"audio_filepath": "b.wav", "duration": 0}'; do
        printf %s "$json" >m.json
        stats -q m.json | cmp - expected
    done
    gzip <m.json >manifest
    stats -q manifest | cmp - expected
    echo '{"audio_filepath": "a.wav", "duration": 0.25}' >m.json
    sox a.wav start.wav trim 0 0.25
    same "$(vector m.json)" "$(vector start.wav)"
}

test_json_that_cannot_be_followed_is_refused_with_its_line() {
    clip a.wav 1
    refused "m.json:2: not valid JSON" $'{"wav": "a.wav"}\n{"wav": "b.wav}\n{"wav": "c.wav"}'
    refused "m.json:2: not JSON" $'{"wav": "a.wav"}\nwav'
    refused "m.json:3: not valid JSON: duplicate object key" $'{\n"u": {"wav": "a.wav"},\n"u": {"wav": "b.wav"}}'
    refused "m.json:3: gone.wav: cannot open" $'{\n"u": {"wav": "a.wav"},\n"v": {"wav": "gone.wav"}}'
    refused "m.json:1: two keys mean 'sex'" '{"wav": "a.wav", "sex": "f", "Gender": "m"}'
    refused "its wav is neither one path" '{"u": {"wav": {"files": ["a.wav", "b.wav"]}}}'
    refused "its speaker is a list" '{"wav": "a.wav", "speaker": ["a", "b"]}'
    refused "is not a record" '["a.wav"]'
    refused "it lists no audio" '[]'
    refused "more than the limit of 128 different keys" "{$(printf '"k%d": 1, ' {1..128}) \"wav\": \"a.wav\"}"
    echo '{"wav": "a.wav", "segments": [{"start": 0, "end": 0.1}]}' >m.json
    exits 0 "seems to give times" stats m.json

    local cut='"id": "c", "start": 0, "duration": 0.5, "channel": 0' recording='"id": "r", "duration": 0.5'
    local file='"sources": [{"type": "file", "channels": [0], "source": "a.wav"}]'
    refused "'c' is a MixedCut" '{"id": "c", "type": "MixedCut"}'
    refused "need their recordings beside them" "{$cut, \"recording_id\": \"r\"}"
    cut+=', "type": "MonoCut"'
    refused "the transform 'Speed'" "{$cut, \"recording\": {$recording, $file, \"transforms\": [{\"name\": \"Speed\"}]}}"
    refused "a source of type 'url'" "{$cut, \"recording\": {$recording, ${file/file/url}}}"
    refused "no one file of the recording 'r' is its channel" "{$cut, \"recording\": {$recording, ${file/0/1}}}"
    file=${file/file/command}
    refused "comes from a shell command" "{$cut, \"recording\": {$recording, ${file/a.wav/touch ran}}}"
    [ ! -e ran ]
    echo "{$cut, \"recording\": {$recording, ${file/a.wav/cat a.wav}}}" >m.json
    same "$(vector m.json)" "$(vector a.wav)"
}

test_a_gzipped_list_is_read_whole_or_refused() {
    voices v 2 2
    (echo path && printf '%s\n' v/*/*.wav) >m.csv
    { sed -n 1,3p m.csv | gzip && sed 1,3d m.csv | gzip; } >m.csv.gz
    same "$(ids m.csv.gz)" "$(ids m.csv)"
    truncate -s -6 m.csv.gz
    exits 1 "m.csv.gz: its gzip data is damaged or cut short" stats m.csv.gz
}

test_an_utterance_in_two_lists_counts_once() {
    voices v 2 2
    printf 'utt,path\n1,v/s1/1.wav\n2,v/s1/2.wav\n' >one.csv
    printf 'utt,path\n2,./v/s1/2.wav\n3,v/s2/1.wav\n' >two.csv
    exits 0 "such as '2', counts once" stats one.csv two.csv
    same "$(cut -f1 stdout | paste -sd' ')" '1 2 3'
    cat one.csv two.csv >both.csv
    same "$(ids both.csv)" '1 2 3'
    sed -i 's/s1/s2/' two.csv
    exits 1 "duplicate id '2'" stats one.csv two.csv
}

test_an_enrolment_may_be_an_impostor_too() {
    local folder id n=0
    for id in enrolls/{a1,b1} trials_f/{a2,b2}; do
        folder=data/toy_${id%/*} id=${id#*/}
        clip "$folder/$id.wav" $((n += 7))
        echo "$id $folder/$id.wav" >>"$folder/wav.scp" && echo "$id ${id%?}" >>"$folder/utt2spk"
    done
    cp data/toy_enrolls/b1.wav $folder
    echo "b1 $folder/b1.wav" >>$folder/wav.scp && echo 'b1 b' >>$folder/utt2spk
    printf '%s\n' 'a a2 target' 'b b2 target' 'a b2 nontarget' 'a b1 nontarget' 'b b1 target' >$folder/trials
    for id in enrolls trials_f; do voxleak anonymise -q data/toy_$id --alpha 0.8 -o data/toy_${id}_s; done
    exits 0 "1 listed trials were left out" audit data --system s=_s
    same "$(trials)" "2 2"
    sed -i 's/b1 b/b1 a/' $folder/utt2spk
    exits 1 "data/toy_enrolls/wav.scp" audit data
}

test_two_copies_of_one_recording_are_never_a_trial() {
    voices v 2 2
    cp v/s1/1.wav v/s1/again.wav
    audit v -q >/dev/null
    same "$(trials)" "3 6"
    rm v/s1/again.wav && sox v/s1/1.wav v/s1/1.ogg
    audit v -q >/dev/null
    same "$(trials)" "3 6"
    mkdir -p v/ogg/s1 v/wav && mv v/s1/1.ogg v/ogg/s1 && mv v/s? v/wav
    audit v -q >/dev/null
    same "$(trials)" "3 6"

    # Windows that overlap, and one speaker at two microphones. Without audio, the list alone tells.
    printf '%s\n' utt,path,speaker,offset,duration,channel 1,r.wav,ann,0.1,0.2,1 2,r.wav,ann,0.3,1,1 3,r.wav,ann,1,1,1 \
        4,r.wav,ann,1.5,1,2 5,r.wav,bob,0.1,0.1,2 >m.csv
    printf '%d 1\n' 1 2 3 4 5 | made_up_embeddings 1 1 /dev/stdin >e.tsv
    voxleak audit -q --original m.csv --embeddings original:x=e.tsv --replicates 10 -o out >/dev/null
    same "$(trials x)" "4 4"
}
