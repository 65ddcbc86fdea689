# Recordings with several channels, and with long pauses. The speech is synthetic.
. "$ROOT/tests/cli/corpus.sh"

# say FILE VOICE WORDS
say() {
    espeak-ng -v "en+$2" -a 60 --stdout "$3" | sox -R -V1 -t wav - -r 8000 "$1"
}

# calls: six each in own/, other/ and both/, with a turn of 3 s each and PAUSE seconds after them.
calls() {
    local speaker n name voices=(m1 f2 m7) words=('seven farmers carried baskets' 'boats left at dawn')
    say agent.wav f4 'thank you for calling us today'
    for speaker in 0 1 2; do
        mkdir -p {own,other,both}/s$speaker
        for n in 0 1; do
            name=s$speaker/$speaker$n.wav
            say turn.wav "${voices[speaker]}" "${words[n]}"
            sox turn.wav own/$name pad 0 20 trim 0 $((6 + ${PAUSE:-0}))
            sox agent.wav other/$name pad 3 20 trim 0 $((6 + ${PAUSE:-0}))
            sox -M other/$name own/$name both/$name
        done
    done
}

# processed FROM TO EFFECT...
processed() {
    local file
    for file in "$1"/*/*.wav; do
        mkdir -p "$(dirname "$2/${file#*/}")"
        sox -R -V1 "$file" "$2/${file#*/}" "${@:3}"
    done
}

# audit ORIGINAL SYSTEM [FLAG]...
audit() {
    voxleak audit --original "$1" --system "anon=$2" -m fbank-stats --replicates 0 -o out "${@:3}"
}

test_a_channel_can_be_chosen() {
    clip left.wav 1
    clip right.wav 40
    sox -M left.wav right.wav both.wav
    same "$(vector --channel 1 both.wav)" "$(vector left.wav)"
    same "$(vector --channel B both.wav)" "$(vector right.wav)"
    same "$(vector --channel 2 - <both.wav)" "$(vector right.wav)"
    stats both.wav --channel a >/dev/null
    exits 0 '' stats both.wav --channel 2
    same "$(cut -f2- stdout)$(cat stderr)" "$(vector right.wav)"
    voxleak anonymise -q right.wav -o mono
    voxleak anonymise -q both.wav --channel 2 -o chosen
    cmp mono/right.wav chosen/both.wav

    exits 1 'both.wav: it has no channel 3, only 2' stats both.wav --channel 3
    exits 0 'left.wav: there is only one channel' stats left.wav --channel 2
    exits 2 "--channel takes" stats both.wav --channel 0
    exits 2 "--channel takes" stats both.wav --channel left
}

test_channels_that_their_average_misrepresents_get_a_warning() {
    clip a.wav 1
    clip b.wav 40
    local remix message
    while IFS='|' read -r remix message; do
        # shellcheck disable=SC2086 # one word for each channel
        sox -D -M a.wav b.wav mix.wav remix -m $remix
        exits 0 "$message" stats -q mix.wav
        if [ -n "$message" ]; then holds stderr '--channel N'; else same "$(cat stderr)" ''; fi
    done <<'TABLE'
1 2|mix.wav: channels that hold different sounds were averaged
1 2v0.02|different sounds
1 1 1 2|different sounds
1 1v-0.1|different sounds
1 1v-1,2v0.02|mix.wav: the channels cancel
1 1|
1 1v0.2|
1 0|
1 1,2v0.05|
TABLE
    sox -D a.wav opposed.wav remix -m 1 1v-1
    exits 1 'as its channels cancel; choose one with --channel N' stats opposed.wav
}

test_an_audit_doubts_copies_that_are_not_of_the_chosen_channel() {
    calls
    processed own anon pitch 300
    exits 0 'both: channels that hold different sounds were averaged in 6 of 6' audit both anon -q
    holds out/report.html 'different sounds were averaged'

    exits 0 '' audit both anon --channel 2
    lacks out/run.json 'another channel'
    same "$(jq .settings.channel out/run.json)" 2
    cp out/results.csv chosen.csv
    audit own anon -q >/dev/null
    cmp out/results.csv chosen.csv
    processed both stereo pitch 300
    exits 0 '' audit both stereo --channel 2
    lacks stderr 'channel'

    processed both mixed remix - pitch 300 rate 16000
    exits 0 'hold the voice from another channel' audit both mixed --channel 2 -q
    processed other wrong pitch 300
    exits 0 'hold the voice from another channel' audit both wrong --channel 2 -q
}

test_speech_only_has_cache_entries_of_its_own() {
    say short.wav m1 'seven farmers carried baskets'
    sox short.wav long.wav pad 5 7
    sox short.wav longer.wav pad 9 12
    stats long.wav >whole.tsv
    stats long.wav --speech-only >speech.tsv
    same "$(cache_entries)" 2
    same "$(cut -f2- whole.tsv)" "$(vector long.wav)"
    same "$(cut -f2- speech.tsv)" "$(vector --speech-only longer.wav)"
    same "$(vector --speech-only short.wav)" "$(vector short.wav)"
    exits 0 '' stats long.wav --speech-only --max-seconds 5
    lacks stderr cut
}

test_an_audit_suggests_speech_only_and_records_it() {
    PAUSE=6 calls
    processed own anon pitch 300
    exits 0 'is long pauses, which weaken the attackers; --speech-only' audit own anon
    same "$(jq .settings.speech_only out/run.json)" false
    exits 0 '' audit own anon --speech-only
    lacks stderr --speech-only
    same "$(jq .settings.speech_only out/run.json)" true

    processed own drowned vol 0.1 synth whitenoise mix
    exits 0 'has not found the same speech in both' audit own drowned --speech-only -q
}
