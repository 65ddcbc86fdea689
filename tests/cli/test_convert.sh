state_of() {
    voxleak models --json | jq -r --arg name "$1" '.[] | select(.name == $name) | .state'
}

test_without_an_output_the_model_is_installed() {
    same "$(state_of genaid) $(state_of asr)" "manual not pulled"
    voxleak convert "$FIXTURES/models/genaid" --as GenAID >stdout
    holds stdout "home/models/genaid.safetensors"
    same "$(state_of genaid)" ready
    exits 1 "already installed" voxleak convert "$FIXTURES/models/genaid" --as genaid
    voxleak convert "$FIXTURES/models/genaid" --as genaid --force

    truncate -s 100 home/models/genaid.safetensors
    same "$(state_of genaid)" unreadable
}

test_a_checkpoint_is_not_overwritten_by_its_conversion() {
    cp -r "$FIXTURES/models/asr" asr
    exits 1 "not a converted model" voxleak convert asr --as asr -o asr/model.safetensors
    cmp asr/model.safetensors "$FIXTURES/models/asr/model.safetensors"
    voxleak convert asr --as asr -o out
    voxleak convert asr --as asr -o out
}

test_a_failure_writes_nothing() {
    exits 1 "holds no embedding_model.ckpt" voxleak convert "$FIXTURES/models/asr" --as e-vpc -o out
    exits 1 "" voxleak convert "$FIXTURES/models/asr" --as w-nt -o out
    head -c 50000 "$FIXTURES/models/e-vpc/embedding_model.ckpt" >cut.ckpt
    exits 1 "cut.ckpt: the zip is damaged or cut short" voxleak convert cut.ckpt --as e-vpc -o out
    same "$(ls -A | xargs)" "cut.ckpt stderr stdout"
}

test_input_past_a_limit_is_refused_in_little_memory() {
    [ -n "${SANITISED:-}" ] || ulimit -v 1048576
    local legacy=$FIXTURES/containers/legacy.pt preamble=15
    { head -c $preamble "$legacy" && head -c 5000000 /dev/zero | tr '\0' '}'; } >long.pt
    exits 1 "more than 1000000 steps" voxleak convert long.pt --as e-vpc
    { head -c $preamble "$legacy" && head -c 100 /dev/zero | tr '\0' '('; } >deep.pt
    exits 1 "deeper than 64" voxleak convert deep.pt --as e-vpc
    printf '\0\0\0\x10\0\0\0\0{' >model.safetensors
    truncate -s 300M model.safetensors
    exits 1 "the limit is 4 MiB" voxleak convert . --as asr
    truncate -s 5M config.json
    exits 1 "config.json: larger than 4 MiB" voxleak convert . --as asr
    head -c 100 /dev/zero | tr '\0' '[' >hyperparams.yaml
    exits 1 "hyperparams.yaml: it nests deeper" voxleak convert deep.pt --as e-vpc
    truncate -s 1M hyperparams.yaml
    exits 1 "larger than 128 KiB" voxleak convert deep.pt --as e-vpc
}

test_wrong_calls() {
    exits 2 "give -o FILE, or --as NAME" voxleak convert "$FIXTURES/models/asr"
    exits 2 "the catalogue has" voxleak convert "$FIXTURES/models/asr" --as hubert
    exits 2 "give one folder" voxleak convert --as asr
}

test_a_model_converts_by_its_own_files() {
    local folder hash
    for folder in asr w-nt ecapa-voxceleb; do
        voxleak convert -q "$FIXTURES/models/$folder" --as $folder -o named
        voxleak convert -q "$FIXTURES/models/$folder" -o unnamed
        cmp named unnamed
    done
    voxleak convert "$FIXTURES/families/hubert-labels-sum" -o model >stdout
    holds stdout "one of 4 labels, taken for: emotion"
    voxleak classify -q -m ./model "$FIXTURES/audio/high.wav" "$FIXTURES/audio/low.wav" >labels
    holds labels "$(jq -r 'first(.[] | select(.folder | endswith("hubert-labels-sum"))) |
        "high\t\(.label)"' "$FIXTURES/families/expected.json")"
    voxleak convert -q "$FIXTURES/families/hubert" -o model
    same "$(voxleak inspect --json ./model | jq -c '[.architecture, .probe]')" '["encoder",true]'

    # As a recipe leaves it, with the encoder's source in a folder.
    mkdir -p run/save/CKPT+1 run/tiny
    cp "$FIXTURES"/families/speechbrain-wavlm/*.ckpt run/save/CKPT+1
    cp "$FIXTURES"/families/speechbrain-wavlm/*.txt run/save
    cp "$FIXTURES"/families/speechbrain-wavlm/*.json run/tiny
    voxleak convert -q "$FIXTURES/families/speechbrain-wavlm" -o model
    hash=$(voxleak inspect --json ./model | jq .content_hash)
    for folder in tiny "$PWD/run/tiny"; do
        sed "s|someone/tiny|$folder|" "$FIXTURES/families/speechbrain-wavlm/hyperparams.yaml" \
            >run/hyperparams.yaml
        voxleak convert -q run -o model
        same "$(voxleak inspect --json ./model | jq .content_hash)" "$hash"
    done
}

test_a_classifier_states_what_it_predicts() {
    predicts() { voxleak convert -q "$@" -o model && voxleak inspect --json ./model | jq -r .predicts; }
    same "$(predicts "$FIXTURES/models/genaid" --as genaid)" accent
    same "$(predicts "$FIXTURES/families/hubert-labels")" unknown
    same "$(predicts "$FIXTURES/families/hubert-labels" --predicts accent)" accent
    same "$(predicts "$FIXTURES/families/ecapa-accents" --predicts unknown)" unknown
    same "$(predicts "$FIXTURES/families/ecapa-accents" --as ecapa-voxceleb)" null
    exits 1 "no classifier" voxleak convert "$FIXTURES/models/asr" --predicts accent -o out
    exits 2 "not 'age'" voxleak convert "$FIXTURES/families/hubert-labels" --predicts age -o out

    cp -r "$FIXTURES/families/ecapa-languages" speakers
    seq 0 500 | sed "s/.*/'id&' => &/" >speakers/label_encoder.txt
    same "$(predicts speakers)" null
}

test_an_audit_takes_only_a_classifier_of_accents_for_one() {
    # shellcheck source=tests/cli/corpus.sh
    . "$ROOT/tests/cli/corpus.sh"
    voices in 4 2
    awk 'BEGIN { print "utt,path,speaker,accent"; for (i = 0; i < 8; i++) { s = 1 + i % 4
        print i ",in/s" s "/" 1 + int(i / 4) ".wav,s" s "," (s % 2 ? "us" : "england") } }' >corpus.csv
    voxleak convert -q "$FIXTURES/families/wav2vec2-labels-sum" -o accents
    voxleak convert -q "$FIXTURES/families/wav2vec2-labels-sum" --predicts language -o languages
    exits 0 "languages is not run" voxleak audit --original corpus.csv -m fbank-stats -m ./accents \
        -m ./languages -o out
    same "$(awk -F, '$5 == "accent-id" { print $2 }' out/results.csv | sort -u | xargs)" accents
}

test_what_cannot_run_is_named() {
    while IFS=';' read -r folder file script message; do
        rm -rf source && cp -r "$FIXTURES/families/$folder" source
        if [ "$script" ]; then sed -i "$script" "source/$file"; else rm "source/$file"; fi
        exits 1 "$message" voxleak convert source -o out
    done <<'CASES'
hubert;config.json;s/"hubert"/"data2vec-audio"/;model_type in config.json is data2vec-audio
hubert;config.json;;no config.json
wavlm-labels;config.json;s/Sequence/AudioFrame/;WavLMForAudioFrameClassification
wavlm-labels;config.json;s/^{/{"problem_type": "regression",/;problem_type
hubert-labels;config.json;s/"2": "Korean"/"5": "Korean"/;no label for class 2
hubert-labels-sum;config.json;s/sum": true/sum": false/;layer_weights
hubert-ctc;vocab.json;;vocab.json
ecapa-accents;hyperparams.yaml;;no hyperparams.yaml
ecapa-accents;hyperparams.yaml;s/ECAPA_TDNN.Classifier/ResNet.Classifier/;ResNet.Classifier
ecapa-accents;hyperparams.yaml;s/ECAPA_TDNN.ECAPA_TDNN/Xvector.Xvector/;Xvector.Xvector
speechbrain-emotions;label_encoder.txt;;label file
speechbrain-emotions;config.json;;source is someone/tiny
speechbrain-emotions;hyperparams.yaml;/return_std/d;return_std is True by default
speechbrain-emotions;hyperparams.yaml;s/freeze: True/output_all_hiddens: True/;output_all_hiddens
speechbrain-letters;hyperparams.yaml;s/ctc_greedy_decode/CTCBeamSearcher/;CTCBeamSearcher
speechbrain-letters;hyperparams.yaml;s/speechbrain.*CTCTextEncoder/a.SentencePieceProcessor/;SentencePiece
speechbrain-letters;hyperparams.yaml;s/^    enc: .*/&\n    act: !new:torch.nn.Tanh/;torch.nn.Tanh
CASES
}
