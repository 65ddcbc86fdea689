# voxleak eval, and the trial and score list readers behind it.

# Four targets and five non-targets with an EER of 25%, as "enrol test score 1|0".
rows() {
    printf '%s\n' 'a a-1 0.9 1' 'a a-2 0.8 1' 'b b-1 0.6 1' 'b b-2 0.35 1' \
        'a b-1 0.7 0' 'a b-2 0.5 0' 'b a-1 0.4 0' 'b a-2 0.3 0' 'b c-1 0.2 0'
}

kaldi_lists() {
    rows | cut -d ' ' -f 1-3 >scores
    rows | awk '{ print $1, $2, $4 ? "target" : "nontarget" }' >key
}

# reads_rightly ARGUMENT...
reads_rightly() {
    same "$(voxleak eval --json --quiet "$@" | jq -c '[.targets, .nontargets, .eer]')" '[4,5,0.25]'
}

test_prints_the_known_figures() {
    kaldi_lists
    voxleak eval scores --trials key --json >out
    near "$(jq .eer_rocch out)" 0.230769 1e-6
    near "$(jq .min_dcf out)" 0.025 1e-9
    near "$(jq .cllr out)" 0.973340 1e-6
    near "$(jq .min_cllr out)" 0.535394 1e-6
    exits 0 'an interval needs' voxleak eval scores --trials key --eer speechbrain
    holds stdout '22.500% (speechbrain)'
    holds stdout 'it needs 20 targets'
}

test_reads_every_layout() {
    kaldi_lists
    sort -k 3 scores | reads_rightly - --trials key
    rows | awk '{ print $4, $1, $2 }' >voxceleb
    rows | awk '{ print $3, $1, $2 }' | reads_rightly - --trials voxceleb
    rows | reads_rightly -
    rows | awk '{ print $1, $2, $4, $3 }' | reads_rightly -
    rows | awk '{ print $3, $4 ? "Target" : "NonTarget" }' | reads_rightly -
    { echo ref_file,com_file,sc,lab && rows | sed 's/ 0$/ -1/; s/ /,/g'; } | reads_rightly -
    { echo ',Label,x,y,Score' && rows | awk -v OFS=, '{ print NR, $4, $1, $2, $3 }'; } | reads_rightly -
    { printf '\xef\xbb\xbfRun 7;;;\n;;;\nEnrol;Test;Score;Label\n' && rows | tr ' .' ';,' && echo ';;;'; } |
        sed 's/$/\r/' | reads_rightly -
    sed 's/ /\t/g; s/-/ /' key >spaced
    sed 's/ /\t/g; s/-/ /' scores | reads_rightly - --trials spaced
    sed 's/^a/1/; s/^b/0/' key >numbered
    sed 's/^a/1/; s/^b/0/' scores | reads_rightly - --trials numbered
}

test_joins_ids_that_differ_by_a_path() {
    kaldi_lists
    awk '{ print $1, "/data/" $2 ".wav", $3 }' scores | tac >named
    reads_rightly named --trials key
    awk '{ print $1 ".wav", "dev/" $2 ".flac", $3 }' key >filed
    reads_rightly scores --trials filed
    reads_rightly named --trials filed
    sed 's|/data/|/other/|' named | cat named - >twice
    exits 1 'key:1: this trial has no score' voxleak eval twice --trials key
}

test_takes_no_label_for_another() {
    { echo enrol test score label ground_truth && rows | awk '{ print $0, $4 }'; } | reads_rightly -
    { echo enrol test score label ground_truth && rows | awk '{ print $1, $2, $3, ($3 > 0.45), $4 }'; } >bad
    exits 1 'bad:5: two columns of labels disagree' voxleak eval bad
    { rows && echo 'a c-2 0.99 -1'; } >bad
    exits 1 'bad:10: the list has three labels' voxleak eval bad
}

test_takes_no_trial_for_a_header() {
    kaldi_lists
    sed -i 's/^a/utt1/; s/^b/utt3/; s/ a-1/ utt2/' scores key
    reads_rightly scores --trials key
    { echo utt1 utt2 target && rows | awk '{ print $1, $2, $4 }'; } >key
    rows | reads_rightly - --trials key
}

test_says_what_it_left_out() {
    kaldi_lists
    echo 'a a-1 target' >>key
    echo 'a z-1 0.5' >>scores
    reads_rightly scores --trials key
    exits 0 '1 lines repeat' voxleak eval scores --trials key
    holds stderr '1 scores are of pairs'
}

test_refuses_bad_lists() {
    kaldi_lists
    exits 1 'need their trial list' voxleak eval scores
    sed 3d scores >bad
    exits 1 'key:3: this trial has no score' voxleak eval bad --trials key
    sed '2s/0.8/nan/' scores >bad
    exits 1 "bad:2: the score 'nan'" voxleak eval bad --trials key
    sed '1s/ 0.9//' scores >bad
    exits 1 'bad:1: 2 fields' voxleak eval bad --trials key
    { cat scores && echo 'a a-1 0.1'; } >bad
    exits 1 'bad:10: another line' voxleak eval bad --trials key
    sed '4s/target/traget/' key >bad
    exits 1 "bad:4: the label 'traget'" voxleak eval scores --trials bad
    { cat key && echo 'a a-1 nontarget'; } >bad
    exits 1 'bad:10: line 1 gives this pair the other label' voxleak eval scores --trials bad
    printf '1 7 0\n0 7 1\n' >bad
    exits 1 'more than one order' voxleak eval scores --trials bad
    : >bad
    exits 1 'empty' voxleak eval bad
    grep nontarget key >bad
    exits 4 'no target trials' voxleak eval scores --trials bad
    exits 2 'needs --speakers' voxleak eval scores --by sex
    exits 2 'not an EER variant' voxleak eval scores --eer best
}

# Women's targets all score above their non-targets; half of each man's score below them.
two_groups() {
    awk 'BEGIN {
        print "speaker,Gender,accent" >"speakers.csv"
        for (s = 0; s < 16; s++) {
            print "id" s "," (s < 8 ? "F" : "male") "," (s % 2 ? "irish" : "scots") >"speakers.csv"
            for (u = 0; u < 10; u++) {
                print "id" s "/0.wav", "id" s "/" u + 1 ".wav", (s < 8 || u % 2 ? 0.9 : 0.1), 1
                print "id" s "/0.wav", "id" (s + u + 1) % 16 "/1.wav", 0.3 + u / 100, 0
            }
        }
    }' >scores
}

test_finds_the_less_protected_group() {
    two_groups
    voxleak eval scores --speakers speakers.csv --by gender,accent --json --det det.csv >out
    same "$(jq -c '[.groupings[].by]' out)" '[["sex"],["accent"],["sex","accent"]]'
    same "$(jq -c '.groupings[0].groups | map([.group, .eer, .subgroup_bias, .p < 0.01])' out)" \
        '[["sex=f",0,0,true],["sex=m",0.5,2,true]]'
    same "$(jq '.groupings[1].groups[0].p > 0.5' out)" true
    same "$(jq -c '.groupings[2].groups[0] | [.p, .status]' out)" '[null,"too few speakers"]'
    same "$(wc -l <det.csv)" $((1 + 9 * 41))
    sort -r scores | voxleak eval - --speakers speakers.csv --by sex,accent --json --threads 3 | cmp - out
    exits 0 '' voxleak eval scores --speakers speakers.csv --by sex
    holds stdout 'sex=m (few speakers)'
    exits 2 "no column 'age'; it has: sex, accent" voxleak eval scores --speakers speakers.csv --by age
}

test_gives_no_interval_under_five_speakers() {
    two_groups
    grep '^id\(8\|9\|10\|11\)/' scores >four
    voxleak eval four --speakers speakers.csv --by sex --json --det det.csv >out
    same "$(jq -c '[.speakers, .eer]' out)" '[4,0.5]'
    same "$(jq -c '[.. | objects | to_entries[] | select(.key | test("_(low|high)$")).value] | unique' out)" '[null]'
    same "$(cut -d, -f4,5 det.csv | sort -u | xargs)" ', low,high'
    exits 0 'needs 5 speakers' voxleak eval four --speakers speakers.csv
}

test_takes_speakers_from_utt2spk() {
    two_groups
    tr / x <scores >joined
    exits 1 '--utt2spk says whose' voxleak eval joined --speakers speakers.csv
    cut -d ' ' -f 1,2 scores | tr ' ' '\n' | sort -u | awk -F / '{ print $1 "x" $2, $1 }' >utt2spk
    same "$(voxleak eval joined --utt2spk utt2spk --json)" \
        "$(voxleak eval scores --speakers speakers.csv --json)"
    sed 's/.wav//; s|^|dev/|; 1p' utt2spk >respelt
    same "$(voxleak eval joined --utt2spk respelt --json)" "$(voxleak eval joined --utt2spk utt2spk --json)"
}
