. "$ROOT/tests/cli/corpus.sh"

test_the_cache_goes_by_content() {
    clip a.wav 1
    stats a.wav >first.tsv
    local before
    before=$(entry_files -printf '%i\n')
    sox a.wav renamed.flac
    same "$(stats renamed.flac | cut -f2-)" "$(cut -f2- first.tsv)"
    same "$(entry_files -printf '%i\n')" "$before"

    clip a.wav 2
    same "$(stats a.wav | cut -f2-)" "$(vector a.wav)"
    same "$(cache_entries)" 2
    tiny e-vpc
    voxleak embed -m e-vpc a.wav >/dev/null
    voxleak embed -m e-vpc a.wav --precision int8 >/dev/null
    same "$(cache_entries)" 4
}

test_a_damaged_entry_is_computed_again() {
    voices in 1 3
    stats in >expected.tsv
    local files
    mapfile -t files < <(entry_files)
    truncate -s 100 "${files[0]}"
    printf XXXX | dd of="${files[1]}" bs=1 seek=8 conv=notrunc status=none
    stats in | cmp - expected.tsv
    cp "${files[0]}" "${files[2]}"
    stats in | cmp - expected.tsv
}

test_the_cache_is_private_and_can_be_erased() {
    umask 000
    voices in 1 2
    tiny e-vpc
    stats --no-cache in >/dev/null
    [ ! -e home/cache ]
    stats in >/dev/null
    voxleak embed -m e-vpc in >/dev/null
    same "$(find home/cache -perm /077)" ''
    voxleak cache >listing
    holds listing fbank-stats
    holds listing '4 entries in'
    voxleak cache --erase -m e-vpc >/dev/null
    same "$(cache_entries)" 2
    voxleak cache --erase >/dev/null
    same "$(find home/cache -mindepth 1)" ''
    [ -e home/models/e-vpc.safetensors ]
}

test_shards_cover_the_corpus_once_and_evenly() {
    clip in/long.wav 1 3
    local i
    for i in 1 2 3 4 5 6; do clip "in/$i.wav" $((i + 1)) 1; done
    for i in 1 2 3; do stats -q in --shard $i/3 -o unwritten.tsv --json >"$i.json" & done
    wait
    same "$(jq .utterances ./?.json | paste -sd' ')" '1 3 3'
    [ ! -e unwritten.tsv ]
    local before
    before=$(entry_files -printf '%i\n')
    same "$(cache_entries)" 7
    stats in | cmp - <(stats in --no-cache)
    same "$(entry_files -printf '%i\n')" "$before"
    exits 2 'I from 1 to N' stats in --shard 0/3
    exits 2 'cannot go with --no-cache' stats in --shard 1/3 --no-cache
}

test_concurrent_runs_share_the_cache() {
    voices in 3 5
    stats --no-cache in -o expected.tsv
    local i
    for i in 1 2 3 4; do stats in -o "$i.tsv" 2>"$i.log" & done
    wait
    for i in 1 2 3 4; do cmp "$i.tsv" expected.tsv; done
    same "$(cat ./?.log)" ''
    same "$(cache_entries)" 15
}

test_a_full_disk_loses_nothing() {
    voices in 2 3
    local format
    for format in tsv npz ark; do
        echo earlier >"out.$format"
        exits 1 "out.$format" small_disk 2 stats in -o "out.$format"
        same "$(cat "out.$format")" earlier
    done
    voxleak cache --erase >/dev/null
    exits 0 'some results were not cached' small_disk 0 stats in
    exits 1 'cannot write' small_disk 0 stats in --shard 1/2
    exits 1 'cannot write' small_disk 2 voxleak anonymise in -o anon
    same "$(find . -name '*.partial' -o -path './anon/*.wav')" ''
}

test_an_audit_hears_each_file_once_for_a_model_and_its_probes() {
    voices in 2 2
    tiny asr
    local id
    for id in s{1,2}/{1,2}; do
        echo "$id echo >>reads; cat in/$id.wav |" >>in/wav.scp
        echo "$id ${id%/*}" >>in/utt2spk
        echo "$id a b" >>in/text
    done
    voxleak audit -q --allow-pipes --no-cache --original in -m asr -o alone >/dev/null
    mv reads expected
    voxleak audit -q --allow-pipes --no-cache --original in -m asr:0 -m asr -m asr:2 -o all >/dev/null
    cmp reads expected
    holds all/results.csv original,asr:0,original,pretrained,speaker,all,eer,
}
