# Broken output must not pass for privacy. All the speech here is synthetic.
. "$ROOT/tests/cli/speech.sh"
. "$ROOT/tests/cli/audit_lib.sh"

audit() {
    voxleak audit -q --original plain.csv -m fbank-stats --replicates 20 --back-end none -o out "$@"
}

# finds SYSTEM TEXT: the last audit's doubt about it says TEXT, in the terminal and the report.
finds() {
    grep -F "The audio of $1 looks broken" stderr >doubt || fail "no doubt of $1: $(cat stderr)"
    holds doubt "$2"
    holds out/report.html "The audio of $1 looks broken"
}

test_each_fault_is_named_and_disguises_are_not() {
    speech 6
    processed plain pitch gain -3 pitch 400
    processed plain tempo gain -3 tempo 1.3 pad 0.3 0
    processed plain noise synth whitenoise vol 0.3
    processed plain cut trim 0 0.1
    processed plain opening trim 0 0.7
    processed plain backwards reverse
    renamed pitch swapped
    sed 1d plain.csv | cut -d, -f1,5 | tr , ' ' | respoken anew
    exits 0 '' audit --system={pitch=pitch,tempo=tempo,anew=anew,noise=noise,cut=cut} \
        --system={opening=opening,backwards=backwards,swapped=swapped}
    finds noise '24 of 24 files hold no speech'
    finds cut '24 of 24 files are cut short'
    finds opening 'are cut short'
    finds backwards 'played backwards'
    finds swapped 'under the wrong name'
    same "$(grep -c 'The audio of' stderr)" 5
    lacks out/run.json 'follows its originals'

    mv stderr first
    exits 0 '' audit --system swapped=swapped --threads 3 --isa portable
    same "$(cat stderr)" "$(grep -F 'audio of swapped' first)"
}

test_a_few_files_other_parts_and_the_flag() {
    speech 6
    processed plain sound gain -3 pitch -300
    cp -r sound one
    sox -R plain/s2-3.wav one/s2-3.wav synth pinknoise
    exits 0 '' audit --system one=one
    lacks stderr 'looks broken'
    holds out/run.json 'too few to bar a verdict: 1 of 24 files hold no speech'
    holds out/run.json '(worst: one/s2-3.wav)'

    cp -r sound two
    cp sound/s2-1.wav two/s2-3.wav
    cp sound/s2-3.wav two/s2-1.wav
    processed plain others/a synth sine 300
    processed plain others/b synth brownnoise
    exits 0 '' audit --system a=sound --enrol a=two --fit a=others
    finds a/enrol 'two/s2-3.wav follows s2-1'
    finds a/fit '48 of 48 files hold no speech'
    lacks stderr 'The audio of a looks'

    exits 0 '' audit --system a=two --trust-output a
    lacks stderr 'looks broken'
    for file in stdout out/report.html out/run.json; do
        holds $file 'By --trust-output, no sign of broken output bars a verdict on a.'
        holds $file 'The audio of a looks broken: 2 of 24 files are under the wrong name'
    done
    same "$(jq -c '[.systems[].trusted_output]' out/run.json)" '[false,true]'
    exits 2 "there is no system 'b'" audit --system a=two --trust-output b
}

test_originals_that_are_not_speech_are_said_to_be_unchecked() {
    . "$ROOT/tests/cli/corpus.sh"
    voices plain 2 2
    voxleak anonymise -q --alpha 0.8 plain -o anon
    exits 0 '' voxleak audit -q --original plain --system a=anon -m fbank-stats -o out
    lacks stderr 'looks broken'
    holds out/run.json 'Whether the audio of a follows its originals'
}

# 40 speakers with 10 utterances each. Speakers 1 and 2 are a group.
test_embeddings_that_are_alike() {
    seq 0 399 | awk '{ s = int($1 / 10) + 1; print s "-" $1 % 10, s }' >utt2spk
    awk 'BEGIN { print "utt,speaker,group" } { print $1 "," $2 "," ($2 <= 2 ? "few" : "many") }' \
        utt2spk >labels.csv
    made_up_embeddings 1 1 utt2spk >original.tsv
    made_up_embeddings 3 2 utt2spk >sound.tsv
    # alike IDS: those whose id matches become multiples of one vector, give or take 0.1%.
    alike() {
        awk -v ids="$1" -v OFS='\t' '$1 ~ ids { for (d = 2; d <= NF; d++) $d = NR * (d + 0.123 + NR * d % 7 / 1000) } 1' \
            sound.tsv
    }
    alike . >all.tsv
    alike '^(7-[0-5]|9-0)$' >speaker.tsv
    alike '^[12]-[01]$' >group.tsv
    alike '^[3-6]-0$' >scattered.tsv
    exits 0 '' voxleak audit --original labels.csv --replicates 20 --back-end none --pairs 5 -o out \
        --embeddings={original=original,sound=sound,all=all,speaker=speaker,group=group,scattered=scattered}.tsv
    holds stderr 'made of all looks broken, which would pass for privacy: 400 of 400 embeddings are alike'
    holds stderr 'among them 6 of the 10 with speaker=7'
    holds stderr 'among them 4 of the 20 with group=few'
    holds stderr 'made of scattered has faults, too few to bar a verdict: 4 of 400'
    same "$(grep -c 'looks broken\|has faults' stderr)" 4

    local rule=(voxleak audit --original labels.csv --embeddings=original=original.tsv
        --embeddings=a=all.tsv --pairs 50 --require 'eer>=30%' -o out)
    exits 4 '' "${rule[@]}"
    holds stdout 'embeddings are alike'
    exits 0 '' "${rule[@]}" --trust-output a
}
