# Made-up people and embeddings, with as much of each voice left as a test asks for.

# people SPEAKERS [UTTERANCES]: corpus.tsv. Odd speakers are women, and a third have each accent.
people() {
    awk -v speakers="$1" -v each="${2:-6}" -v OFS='\t' 'BEGIN {
        print "utt", "speaker", "sex", "accent", "text"
        split("irish scots welsh", accents, " ")
        for (s = 1; s <= speakers; s++) for (u = 1; u <= each; u++)
            print s "-" u, s, s % 2 ? "f" : "m", accents[1 + s % 3], "a b c d e f g h i j" }' >corpus.tsv
}

# vectors NAME SEED VOICE: NAME.tsv, of noise plus each speaker's voice times the awk expression
# VOICE, in which s is the speaker's number. A voice of 0 leaves nothing to recognise.
vectors() {
    awk -v seed="$2" -v OFS='\t' '
        function unit() { return (state = state * 48271 % 2147483647) / 2147483647 - 0.5 }
        BEGIN { state = 1; for (i = 0; i < 16 * 300; i++) voice[i] = unit(); state = 7919 * seed }
        NR > 1 { s = $2; line = $1
                 for (d = 0; d < 16; d++) line = line OFS unit() + ('"$3"') * voice[16 * s + d]
                 print line }' corpus.tsv >"$1.tsv"
}

# add_system NAME VOICE WRONG: adds to `given` a system that keeps that much of each voice, at full
# strength for the model `net` and less for two layers of `ear`, and loses WRONG words in ten.
given=()
add_system() {
    local seed=$((${#given[@]} + 1))
    vectors "$1" $seed "$2" && vectors "$1.0" $((seed + 1)) "($2) * 0.6" && vectors "$1.6" $((seed + 2)) "($2) * 0.2"
    awk -v wrong="$3" 'NR > 1 { print $1, substr("a b c d e f g h i j", 1 + 2 * (wrong + NR % 2)) }' corpus.tsv >"$1.text"
    given+=(--embeddings "$1:net=$1.tsv" --embeddings "$1:ear:0=$1.0.tsv" --embeddings "$1:ear:6=$1.6.tsv"
        --transcripts "$1:ear=$1.text")
}

# Five systems with a planted order: `hidden` is best; the twins are alike, but `twin-b` keeps more
# words; `leaky` is worst, but keeps the most; and `broken` gives one vector for everyone.
five_systems() {
    people 40 5
    add_system original 2 0 && add_system leaky 1.1 1 && add_system twin-a 0.45 3 && add_system hidden 0 4
    add_system twin-b 0.45 2
    awk -v OFS='\t' '{ for (i = 2; i <= NF; i++) $i = 1 } 1' hidden.tsv >broken.tsv
    given+=(--embeddings broken:net=broken.tsv)
}

audit_systems() {
    voxleak audit -q --original corpus.tsv "${given[@]}" --replicates 100 --pairs 30 --variations 0 "$@"
}
