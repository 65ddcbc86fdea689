. "$ROOT/tests/cli/audit_lib.sh"

test_voiceprivacys_own_lists() {
    local data=$DATA/vpc-lists subject=b2,made-up,ignorant,pretrained,speaker
    made_up_embeddings 1.5 1 "$data"/*/utt2spk >original.tsv
    made_up_embeddings 2.5 2 "$data"/*/utt2spk >anon.tsv
    voxleak audit -q --original "$data" --embeddings original:made-up=original.tsv \
        --embeddings b2:made-up=anon.tsv --by sex -o out >/dev/null
    same "$(for row in {f,m},{targets,nontargets}; do cell out/results.csv $subject,sex=$row,; done | xargs)" \
        "548 11196 449 9457"
    challenge_agrees "$data" out
}

# The expected EERs are those of SpeechBrain's filterbank and VoicePrivacy's McAdams code.
test_a_probe_on_real_speech() {
    local corpus=$DATA/speechocean762/manifest.tsv
    voxleak anonymise -q --alpha 0.8 "$corpus" -o anon
    voxleak audit -q --original "$corpus" --system b2=anon -m fbank-stats --pairs unweighted -o out >/dev/null
    near "$(cell out/results.csv original,fbank-stats,original,pretrained,speaker,all,eer,)" 0.1163 0.002
    near "$(cell out/results.csv b2,fbank-stats,ignorant,pretrained,speaker,all,eer,)" 0.1503 0.002
    near "$(cell out/results.csv b2,fbank-stats,lazy-informed,pretrained,speaker,all,eer,)" 0.1217 0.002
    between "$(cell out/results.csv b2,fbank-stats,semi-informed,fitted,speaker,all,eer,)" 0 0.1
    between "$(awk -F, '$1 == "b2" && $5 == "speaker" && $7 == "eer_strongest" { print $9 }' out/results.csv)" 0 0.1
}
