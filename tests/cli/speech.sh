# Synthetic speech, and systems that disguise or break it.

# speech SPEAKERS: plain/sN-M.wav, four sentences of several lengths by each, listed in plain.csv.
speech() {
    local voices=(m1 f2 m3 f4 m7 Annie david linda) speaker n words count=0
    local pool=(seven farmers carried yellow baskets past the quiet harbour while children shouted
        about summer and nobody noticed that fishing boats were leaving)
    mkdir plain
    echo utt,path,speaker,side,text >plain.csv
    for speaker in $(seq "$1"); do
        for n in 1 2 3 4; do
            words=$(for i in $(seq $((3 + count % 7))); do
                echo "${pool[(count * 5 + i * (1 + count % 4) + i * i * speaker) % ${#pool[@]}]}"
            done | xargs)
            espeak-ng -v "en+${voices[speaker - 1]}" -a 60 --stdout "$words" |
                sox -R -t wav - -r 16000 "plain/s$speaker-$n.wav" 2>/dev/null
            echo "s$speaker-$n,plain/s$speaker-$n.wav,s$speaker,$((speaker % 2)),$words" >>plain.csv
            count=$((count + 1))
        done
    done
}

# processed FROM TO EFFECT...: each recording under FROM, through sox.
processed() {
    local file name
    mkdir -p "$2"
    while read -r file; do
        name=${file##*/}
        sox -R -V1 "$file" "$2/${name%.*}.wav" "${@:3}"
    done < <(find "$1" -name '*.wav' -o -name '*.flac')
}

# renamed FROM TO: each recording under the name of the one seven further on.
renamed() {
    local files i
    mapfile -t files < <(find "$1" -name '*.wav' | sort)
    mkdir "$2"
    for i in "${!files[@]}"; do
        cp "${files[i]}" "$2/$(basename "${files[(i + 7) % ${#files[@]}]}")"
    done
}

# respoken TO: lines of an id and its words, spoken by one voice.
respoken() {
    local id words
    mkdir "$1"
    while read -r id words; do
        espeak-ng -v en-us+m5 -s 140 -a 60 -w "$1/$id.wav" "${words,,}"
    done
}
