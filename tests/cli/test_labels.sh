# Who is who, and in which group, however the lists spell it.
. "$ROOT/tests/cli/audit_lib.sh"
. "$ROOT/tests/cli/corpus.sh"

# people SPELLING...: m.tsv and e.tsv, with four utterances of each of the speakers 1 to 6. Utterance
# N's speaker is spelt by the Nth format, going round, and EXTRA is awk that prints further cells.
people() {
    local IFS='|'
    awk -v spellings="$*" -v OFS='\t' -v head="${HEAD:-}" 'BEGIN {
        count = split(spellings, spelt, "|"); print "utt\tspeaker" head
        for (s = 1; s <= 6; s++) for (n = 0; n < 4; n++) {
            print "u" s "_" n, sprintf(spelt[n % count + 1], s)'"${EXTRA:+, $EXTRA}"'
            print "u" s "_" n, s >"utt2spk" } }' >m.tsv
    made_up_embeddings 0.5 1 utt2spk >e.tsv
}

audit() {
    voxleak audit --original "${CORPUS:-m.tsv}" --embeddings original:x=e.tsv --replicates 100 -o out "$@"
}

targets() {
    cell out/results.csv "original,${1:-x},original,pretrained,speaker,all,targets,"
}

groups() {
    grep ',speaker,.*,eer,' out/results.csv | tr -d '"' | sed -n 's/.*,speaker,\(.*=.*\),eer,.*/\1/p' |
        sort -u | paste -sd'|'
}

test_spellings_of_one_speaker_are_one_person() {
    local pair
    for pair in p22%d:P22%d 22%d:22%d.0 22%d:22%d,00 $'ren\xc3\xa9%d:rene\xcc\x81%d' $'s%d:s%d\xe2\x80\x8b'; do
        people "${pair%:*}" "${pair#*:}"
        exits 0 "are taken for one person" audit
        same "$(targets)" 36
    done
}

test_speakers_that_only_look_alike_are_named() {
    people %d 00%d
    exits 0 "'1' and '001' are taken for two people" audit
    same "$(targets)" 12
    people spk_%d spk%d
    exits 0 "are taken for two people" audit
    people 1.2%dE+11
    exits 0 "a spreadsheet has rounded" audit
    people 1_1%d 11_%d
    exits 0 "" audit
    lacks stderr "taken for"
}

test_a_word_for_a_gap_is_no_speaker() {
    local gap
    for gap in NA nan None '<NA>' '#N/A' NULL unknown -1; do
        people s%d s%d s%d "$gap"
        exits 1 "the speaker '$gap' is taken for a missing value" audit
    done
    audit --skip-bad >/dev/null 2>&1
    same "$(targets)" 18
}

test_two_speaker_columns_must_agree() {
    HEAD='\tspeaker_id' EXTRA='"p" s' people A B
    exits 1 "m.tsv:3: the columns speaker and speaker_id both mean the speaker" audit
    HEAD='\tspeaker_id' EXTRA='"p" (7 - s)' people name%d
    exits 0 "" audit
    same "$(targets)" 36

    clip a.wav 1
    printf 'path,wav,speaker,spk\na.wav,b.wav,A,1\n./a.wav,,A,2\n' >two.csv
    sed -i '1s/^/utt,/; 2s/^/1,/; 3s/^/2,/' two.csv
    exits 0 "two.csv:2: the columns path and wav differ, and path is the one used" stats two.csv
}

test_spellings_of_one_value_are_one_group() {
    HEAD='\tage\tplace' EXTRA='s < 3 ? 25 : s < 4 ? "25.0" : s < 5 ? "025" : s < 6 ? 2.5 : "<NA>",
        s < 3 ? "New Zealand" : s < 5 ? "new_zealand" : s < 6 ? "A+" : "A-"' people s%d
    exits 0 "1 of 6 speakers have no single value of age" audit --by age
    same "$(groups)" 'age=*|age=2.5|age=25'
    audit -q --by place >/dev/null
    same "$(groups)" 'place=*|place=A+|place=A-|place=new_zealand'
}

test_a_group_s_name_can_be_taken_apart() {
    HEAD='\ta=b' EXTRA='s < 3 ? "*" : s < 5 ? "x;sex=f" : ">=65"' people s%d
    audit -q --by a=b >/dev/null
    same "$(groups)" 'a_b=(*)|a_b=*|a_b=>=65|a_b=x,sex=f'
}

test_a_withheld_value_does_not_hide_its_speakers_from_a_rule() {
    awk 'BEGIN { print "utt,speaker,region"
        for (s = 1; s <= 24; s++) for (n = 0; n < 6; n++) {
            print "u" s "_" n "," s "," (s > 8 ? "north" : "*")
            print "u" s "_" n, s >(s > 8 ? "north" : "withheld") } }' >m.tsv
    made_up_embeddings 0.3 1 north withheld >e.tsv
    { made_up_embeddings 50 2 north && made_up_embeddings 0.3 2 withheld; } >s.tsv
    exits 3 "" audit --embeddings s:x=s.tsv --level s=fixed --by region --require 'group-eer>=20%'
    holds stdout 'region=(*)'
    sed -i 's/[*]/NA/' m.tsv
    exits 4 "" audit --embeddings s:x=s.tsv --level s=fixed --by region --require 'group-eer>=20%'
    holds stdout "Some speakers are in no group"
    sed -i /NA/d m.tsv
    exits 0 "" audit --embeddings s:x=s.tsv --level s=fixed --by region --require 'group-eer>=20%'
}

test_a_table_that_disagrees_with_the_corpus_is_named() {
    HEAD='\tsex' EXTRA='s % 2 ? "F" : "M"' people s%d
    printf 'speaker,gender\ns1,female\ns2,male\nS3,woman\ns4,m\ns5,f\ns6,\n' >table.csv
    exits 0 "" audit --speakers table.csv
    lacks stderr disagrees
    sed -i 's/s4,m/s4,f/' table.csv
    exits 0 "table.csv:5: its sex disagrees with m.tsv, and is the one used: speaker 's4' has 'f' here and 'm' there" \
        audit --speakers table.csv
    holds out/report.html "its sex disagrees"

    mkdir kaldi && cp utt2spk kaldi
    echo '1 f' >kaldi/spk2gender
    echo 'u1_0 male' >kaldi/utt2gender
    CORPUS=kaldi exits 0 "utt2gender:1: its sex disagrees" audit
}

test_a_table_finds_its_speakers_as_their_corpora_spell_them() {
    people FABC%d
    printf ',ID,Sex,DR\n0,ABC1,F,North\n1,ABC2,F,North\n2,ABC3,F,South\n3,ABC4,F,South\n4,ABC5,M,West\n' >timit.csv
    exits 0 "lacks the speakers of 8 of 24 utterances, such as 'FABC5'" audit --speakers timit.csv --by dr
    same "$(groups)" 'dr=*|dr=North|dr=South'
    people p22%d
    printf 'id,sex\n221.0,f\n222.0,f\n223.0,f\n224.0,m\n225.0,m\n226.0,m\n' >pandas.csv
    exits 0 "" audit --speakers pandas.csv --by sex
    same "$(groups)" 'sex=*|sex=f|sex=m'
}

test_eval_reads_a_speaker_table_by_the_same_rules() {
    awk 'BEGIN { for (a = 1; a <= 4; a++) for (b = 1; b <= 4; b++)
        print "p22" a "_1", "P22" b "_2", (a == b) + a * b / 20, a == b ? "target" : "nontarget" }' >scores
    printf 'speaker,zone\np221,*\nP221,\np222,*\np223,a;b\n224.0,A;B\n' >table.csv
    voxleak eval scores --speakers table.csv --by zone --json >out.json
    same "$(jq -r '[.speakers, .groupings[0].groups[].group] | join(" ")' out.json)" '4 zone=(*) zone=a,b'
    echo NA,c >>table.csv
    exits 1 "table.csv:7: the row names no speaker; 'NA' means none" voxleak eval scores --speakers table.csv
    printf 'speaker,spk_id\nA,p221\nA,p222\n' >table.csv
    exits 1 "both mean the speaker" voxleak eval scores --speakers table.csv
}

test_a_split_s_folder_is_no_speaker() {
    voices corpus/WAV/train 2 2
    mkdir corpus/WAV/dev
    clip corpus/WAV/dev/s3/1.wav 31 && clip corpus/WAV/dev/s3/2.wav 32
    local audit=(voxleak audit --original corpus -m fbank-stats --replicates 10 -o out)
    exits 0 "" "${audit[@]}"
    lacks stderr "taken to be"
    same "$(targets fbank-stats)" 3

    mv corpus/WAV/train corpus/english
    exits 0 "the speaker of english/s1/1 is taken to be 'english', not a folder below that" "${audit[@]}"
    clip corpus/test/1.wav 1
    exits 1 "test/1 has no speaker, as its folders name a format or a split" "${audit[@]}"
    exits 0 "" stats corpus
    lacks stderr speaker
}

test_the_originals_never_pass_for_a_system_s_files() {
    voices root 2 2
    voxleak anonymise -q root --alpha 0.8 -o system
    (cd root && echo path,speaker && for file in s*/*.wav; do echo "$file,${file%/*}"; done) >list.csv
    cp list.csv system
    sed "2,\$s|^|$PWD/system/|" list.csv >absolute.csv
    sed '2,$s|^|../system/|' list.csv >from-root.csv
    local list audit=(voxleak audit -q --original list.csv --data-root root -m fbank-stats --replicates 10)
    "${audit[@]}" --system s=system -o expected >/dev/null
    for list in system/list.csv absolute.csv from-root.csv; do
        "${audit[@]}" --system s=$list -o out >/dev/null
        cmp out/results.csv expected/results.csv
    done

    exits 1 "the same file as the original 's1/1'" "${audit[@]}" --system s=list.csv --skip-bad -o out
    ln -sf "$PWD/root/s2/1.wav" system/s1/2.wav
    exits 1 "its copy of 's1/2' is system/s1/2.wav, the same file as the original 's2/1'" \
        "${audit[@]}" --system s=system --skip-bad -o out
}

test_eval_reads_utt2spk_by_the_same_rules() {
    printf '%s\n' 'a b 0.9 target' 'a c 0.1 nontarget' 'c d 0.8 target' 'd b 0.2 nontarget' >scores
    printf '%s\n' 'a p225' 'b P225' 'c 7' 'd 7.0' >utt2spk
    same "$(voxleak eval scores --utt2spk utt2spk --json | jq .speakers)" 2
    sed -i 's/ 7.*/ nan/' utt2spk
    exits 1 "'c' has no speaker, as 'nan' means none" voxleak eval scores --utt2spk utt2spk
}

test_a_back_end_is_fitted_on_strangers_however_they_are_spelt() {
    voices v 2 2
    voxleak anonymise -q v --alpha 0.8 -o system
    clip others/S2/1.wav 5
    exits 1 "speaker S2 is also in v" voxleak audit --original v --system s=system --fit s=others -m fbank-stats -o out
}
