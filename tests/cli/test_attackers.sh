# The attackers that learn. Each has an input that it must see through, and one that holds nothing.
. "$ROOT/tests/cli/audit_lib.sh"

# eer MODEL ATTACKER [FIELD]: of the system `leaky`.
eer() {
    cell out/results.csv "leaky,$1,semi-informed,$2,speaker,all,eer," "${3:-1}"
}

# audit CORPUS FLAG...
audit() {
    voxleak audit -q --tables --original "$1" --replicates 200 -o out "${@:2}" >tables
}

test_a_retrained_model_gets_a_back_end() {
    plant -v per_accent=2
    audit corpus.tsv --embeddings leaky/retrained:tuned=leaky.timbre.tsv
    between "$(eer tuned fitted)" 0.1 "$(eer tuned retrained $LOW)"
    between "$(eer tuned normalised)" 0.1 "$(eer tuned retrained $LOW)"
    holds tables "N as S with normalised scores"
    lacks out/results.csv fusion
}

test_fitted_weights_leave_out_a_useless_model() {
    plant -v per_accent=2
    audit corpus.tsv --embeddings leaky:good=original.timbre.tsv --embeddings leaky:useless=opaque.timbre.tsv
    between "$(eer fusion fused $LOW)" "$(eer good fitted $HIGH)" 0.5
    near "$(eer fusion weighted)" "$(eer good fitted)" 0.005
}

test_fitted_weights_add_up_two_models() {
    plant -v per_accent=2
    audit corpus.tsv --embeddings leaky:a=original.style.tsv --embeddings leaky:b=leaky.timbre.tsv --threads 1
    between "$(eer fusion weighted)" 0.05 0.09
    between "$(eer a fitted)" 0.095 "$(eer b fitted)"
    between "$(eer fusion fused)" 0.095 1
    mv out/results.csv one-thread.csv
    audit corpus.tsv --embeddings leaky:a=original.style.tsv --embeddings leaky:b=leaky.timbre.tsv --threads 3
    cmp out/results.csv one-thread.csv
}

test_nothing_is_learnt_from_shuffled_speakers() {
    plant -v per_accent=4
    awk -F '\t' -v OFS='\t' 'NR == 1 { print "utt", "speaker"; next }
        { state = (state + NR) * 48271 % 2147483647; print $1, "s" state % 26 }' corpus.tsv >shuffled.tsv
    audit shuffled.tsv --embeddings leaky:a=original.style.tsv --embeddings leaky/retrained:b=leaky.timbre.tsv
    local attack
    for attack in "a normalised" "b fitted" "b normalised" "fusion weighted"; do
        near "$(eer "${attack% *}" "${attack#* }")" 0.5 0.015
    done
    lacks tables "leaky, speaker: recognised"
}
