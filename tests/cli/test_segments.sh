# Parts of recordings: their times and channels in each kind of list, and a system's copies of them.
. "$ROOT/tests/cli/audit_lib.sh"
. "$ROOT/tests/cli/corpus.sh"

# r.wav is a.wav (0.5 s) and then b.wav (0.75 s), and call.wav has a.wav on the left and c.wav on the
# right. `expected` and `sides` hold the vectors of those pairs, from the files that sox joined.
recordings() {
    clip a.wav 1 0.5 && clip b.wav 20 0.75 && clip c.wav 40 0.5
    sox a.wav b.wav r.wav
    sox -M a.wav c.wav call.wav
    vector a.wav b.wav >expected
    vector a.wav c.wav >sides
}

# gives VECTORS LIST: in silence.
gives() {
    exits 0 "" stats --no-cache "${@:2}"
    lacks stderr voxleak:
    cut -f2- stdout | cmp - "$1" || fail "$(cat "$2")"
}

# list HEADINGS FIRST SECOND [FILE]: m.csv, with two rows.
list() {
    printf 'utt,path,%s\nu1,%s,%s\nu2,%s,%s\n' "$1" "${4:-r.wav}" "$2" "${4:-r.wav}" "$3" >m.csv
}

test_times_are_read_under_their_usual_headings() {
    recordings
    local form
    while IFS='|' read -ra form; do
        list "${form[@]}"
        gives expected m.csv
    done <<'END'
start_time,end_time|0,0.5|0.5,1.25
Begin Time (s),End Time (s),Duration (s)|0,.5,.5|.5,1.25,.75
startTime,endTime|0:00,0:00.5|00:00:00.500,00:00:01.250
offset,duration|0,0.5|0.5,0.75
offset,duration|0,0.5|0.5,
onset,offset|0,0.5|0.5,1.25
tmin,tmax|0,0.5|0.5,-1
segment_start,dur|0,0.5|0.5,0.75
start_ms,end_ms|0,500|500,1250
start_sample,end_sample|0,8000|8000,20000
start,stop|0,0.5|0.5,1.25
start,stop|0:00,0:00.5|0:00.5,0:01.25
duration,start,stop|1.25,0,8000|1.25,8000,8000
END
}

test_samples_are_counted_at_the_file_s_own_rate() {
    recordings
    sox r.wav -r 44100 fast.flac
    list start,end 0,0.5 0.5,1.25 fast.flac
    vector m.csv >expected
    list start,stop 0,22050 22050,55125 fast.flac
    exits 0 "start and stop are taken for samples" stats m.csv
    cut -f2- stdout | cmp - expected
    list start,stop 0,1.000 0,1.000
    exits 0 "start and stop are taken for seconds" stats m.csv
}

test_a_column_of_times_is_never_passed_over() {
    recordings
    list start_frame,end_frame 0,50 50,125
    exits 0 "the column start_frame seems to give times, but is not used: whole files are read" stats m.csv
    list wav_opts 'start:0 stop:8000' 'start:8000 stop:20000'
    exits 0 "the column wav_opts seems to give times" stats m.csv
    list offset,start,end 3,0,0.5 3,0.5,1.25
    exits 0 "the column offset seems to give times, but is not used: segments begin at start" stats m.csv
    list begin 0 0.5
    exits 1 "it has a column begin, but segments need both" stats m.csv
    list start_time,end_time 0,0.5 0:75,2:00
    exits 1 "m.csv:3: 'u2' runs from '0:75' to '2:00'" stats m.csv
    list offset,duration 0,0.5 0.5,0
    exits 1 "m.csv:3: 'u2' runs from '0.5' for '0'" stats m.csv
    list age_onset,duration 7,1 8,1
    exits 0 "" stats m.csv
    lacks stderr times
}

test_rows_without_ids_are_named_by_their_times() {
    recordings
    printf 'path,start,end\nr.wav,0.5,1.25\nr.wav,0,0.5\na.wav,0,0.25\n' >m.csv
    same "$(ids m.csv)" 'a r-00000000-00000500 r-00000500-00001250'
    printf 'path,channel\ncall.wav,A\ncall.wav,B\n' >m.csv
    same "$(ids m.csv)" 'call-1 call-2'
}

test_a_manifest_s_channels_count_from_one() {
    recordings
    local pair
    for pair in 1:2 A:b left:R 1.0:2.0; do
        list channel "${pair%:*}" "${pair#*:}" call.wav
        gives sides m.csv
    done
    list channel 0 1 call.wav
    exits 1 "m.csv:2: the channel is '0', but channels count from 1" stats m.csv
    list channel 1 3 call.wav
    exits 1 "no channel 3" stats m.csv
    list channel 1 both call.wav
    exits 1 "'u2' has the channel 'both'" stats m.csv
    printf 'path,channel\na.wav,studio\nb.wav,telephone\n' >m.csv
    gives expected m.csv
}

test_kaldi_s_channels_count_as_each_program_counts() {
    recordings
    mkdir k
    sox call.wav call.sph
    local scp=k/wav.scp
    printf 'u1 sph2pipe -f wav -p -c 1 call.sph |\nu2 sph2pipe -c 2 -f wav call.sph |\n' >$scp
    gives sides k
    printf 'u1 sox call.wav -t wav - remix 1 |\nu2 ffmpeg -i call.wav -map_channel 0.0.1 -f wav - |\n' >$scp
    gives sides k
    echo 'u1 sox call.wav -t wav - remix 1,2 |' >$scp
    exits 1 "comes from a shell command" stats k

    printf 'u1 call.wav\nu2 call.wav\n' >$scp
    printf 'u1 call A\nu2 call B\n' >k/reco2file_and_channel
    gives sides k
    printf 'u1 a.wav\nu2 c.wav\n' >$scp
    vector k | cmp - sides
    rm k/reco2file_and_channel

    echo 'r call.wav' >$scp
    printf 'u1 r 0 -1 0\nu2 r 0 0.5 1\n' >k/segments
    gives sides k
    echo 'r sph2pipe -f wav -c 2 call.sph |' >$scp
    exits 1 "segments:2: 'u2' has the channel '1', which counts from 0" stats k
}

test_audio_is_read_from_inside_an_archive() {
    recordings
    { printf 'u1 ' && cat a.wav && printf 'u2 ' && cat b.wav; } >audio.ark
    printf 'u1 audio.ark:3\nu2 audio.ark:%d\n' $(($(wc -c <a.wav) + 6)) >part.1.scp
    gives expected part.1.scp
    mkdir k && cp part.1.scp k/wav.scp
    gives expected k
    (echo utt path && cat part.1.scp) >m.txt
    gives expected m.txt
    cp a.wav take:1 && cp b.wav take:2
    printf 'u1 take:1\nu2 take:2\n' >k/wav.scp
    gives expected k
}

test_rttm_gives_segments_speakers_and_channels() {
    recordings
    cat >r.rttm <<'END'
;; a comment
SPKR-INFO r 1 <NA> <NA> <NA> unknown ann <NA> <NA>
SPEAKER r 1   0.500   0.750 <NA> <NA> bob <NA> <NA>
SPEAKER r 1 0.00 0.50 <NA> <NA> ann 0.9
SPEAKER r 1 0.7 0.0 <NA> <NA> ann <NA> <NA>
END
    gives expected r.rttm
    same "$(ids r.rttm)" 'r-00000000-00000500 r-00000500-00001250'
    mkdir lists && gzip <r.rttm >lists/r.rttm.gz
    (cd lists && vector r.rttm.gz --data-root ..) | cmp - expected
    exits 0 "join those with cat" stats .

    printf 'SPEAKER call %d 0 0.5 <NA> <NA> %s <NA> <NA>\n' 1 ann 2 cat >call.rttm
    gives sides call.rttm
    printf 'SPEAKER call %d 0 0.5 <NA> <NA> %s <NA> <NA>\n' 0 ann 1 cat >call.rttm
    exits 1 "channels count from 1" stats call.rttm
    echo 'SPEAKER r 1 0 0.5 <NA> <NA> Ann Lee <NA> <NA>' >r.rttm
    exits 1 "r.rttm:1: expected SPEAKER RECORDING" stats r.rttm
    echo 'SPEAKER gone 1 0 0.5 <NA> <NA> ann <NA> <NA>' >r.rttm
    exits 1 "gone.wav: cannot open" stats r.rttm
}

# Three meetings of two turns each, in plain/, and their copies in anon/. by-hand.csv cuts those.
meetings() {
    local n
    echo utt,path,speaker,start,end >m.csv
    for n in 1 2 3; do
        clip one.wav $n 0.5 && clip two.wav 2$n 0.75
        mkdir -p plain && sox one.wav two.wav plain/r$n.wav
        printf 'ann%d,plain/r%d.wav,ann,0,0.5\nbob%d,plain/r%d.wav,bob,0.5,1.25\n' $n $n $n $n >>m.csv
    done
    voxleak anonymise -q plain --alpha 0.8 -o anon
    sed s/plain/anon/ m.csv >by-hand.csv
}

# audit ORIGINAL SYSTEM OUT
audit() {
    voxleak audit --original "$1" --system s="$2" --level s=fixed -m fbank-stats --replicates 10 -o "${@:3}"
}

# agrees ORIGINAL SYSTEM: with the audit in want/, down to the hash of the samples that were read.
agrees() {
    exits 0 "" audit "$1" "$2" got
    cmp want/results.csv got/results.csv
    cmp <(jq '.inputs[] | select(.role == "audio of s") | .sha256' want/run.json | grep '[0-9]') \
        <(jq '.inputs[] | select(.role == "audio of s") | .sha256' got/run.json)
}

test_copies_of_whole_recordings_are_cut_at_the_originals_times() {
    meetings
    audit m.csv by-hand.csv want -q >/dev/null
    agrees m.csv anon
    holds stderr "anon holds whole recordings: 6 segments are cut"
    cut -d, -f1,2 by-hand.csv >no-times.csv
    agrees m.csv no-times.csv

    mkdir k k_anon
    tail -n +2 m.csv | awk -F, '{ print $1, "meeting" substr($1, 4), $4, $5 >"k/segments"; print $1, $3 >"k/utt2spk" }'
    printf 'meeting%d plain/r%d.wav\n' 1 1 2 2 3 3 >k/wav.scp
    sed s/plain/anon/ k/wav.scp >k_anon/wav.scp
    agrees k k_anon
    agrees k anon

    sox anon/r2.wav faster.wav tempo 1.25 && mv faster.wav anon/r2.wav
    exits 1 "anon/r2.wav lasts 1.00 s and its original 1.25 s, so the segment 'ann2' cannot be cut" \
        audit m.csv anon got
}

test_a_copy_named_after_its_one_segment_is_told_by_its_length() {
    meetings
    local list
    for list in m by-hand; do
        sed -E '/^ann[12]|^bob3/d; s/^[a-z]+([0-9])/r\1/' $list.csv >one-$list.csv
    done
    audit one-m.csv one-by-hand.csv want -q >/dev/null
    agrees one-m.csv anon
    mkdir cut
    sox anon/r1.wav cut/r1.wav trim 0.5 && sox anon/r2.wav cut/r2.wav trim 0.5
    sox anon/r3.wav cut/r3.wav trim 0 0.5
    agrees one-m.csv cut
    lacks stderr "whole recordings"
}

test_a_copy_of_a_call_is_read_on_its_original_s_channel() {
    meetings
    local folder n
    echo utt,path,speaker,channel >m.csv
    for n in 1 2; do
        for folder in plain anon; do
            sox -M $folder/r$n.wav "|sox $folder/r$((n + 1)).wav -p reverse" -D -b 16 $folder/call$n.wav
        done
        printf 'ann%d,plain/call%d.wav,ann,A\nbob%d,plain/call%d.wav,bob,B\n' $n $n $n $n >>m.csv
    done
    sed s/plain/anon/ m.csv >by-hand.csv
    audit m.csv by-hand.csv want -q >/dev/null
    agrees m.csv anon
    exits 0 "" audit m.csv anon got --channel 1
    cmp want/results.csv got/results.csv
    cp anon/r1.wav anon/call1.wav
    exits 1 "it is the copy of several channels" audit m.csv anon got
}

test_a_diariser_s_labels_are_not_taken_for_people_in_silence() {
    meetings
    printf 'SPEAKER r%d 1 %s <NA> <NA> %s <NA> <NA>\n' 1 '0 0.5' ann 1 '0.5 0.75' bob 2 '0 0.5' ann \
        2 '0.5 0.75' bob >plain/all.rttm
    exits 0 "" audit plain/all.rttm anon out
    lacks stderr "gives anew"
    same "$(cell out/results.csv original,fbank-stats,original,pretrained,speaker,all,targets,)" 2
    sed -i 's/ann/SPEAKER_00/; s/bob/SPEAKER_01/' plain/all.rttm
    exits 0 "the speaker 'SPEAKER_00' is in all 2 recordings" audit plain/all.rttm anon out -q
}
