# Settings in a published model's side files: each is obeyed, or refused by name.
CLIP=$FIXTURES/audio/low.wav

# copy FIXTURE: to ./source
copy() {
    rm -rf source && cp -r "$FIXTURES/models/$1" source
}

# edit FILE FILTER: with jq, in ./source, from {} if it is not there.
edit() {
    [ -f "source/$1" ] || echo '{}' >"source/$1"
    jq "$2" "source/$1" >edited && mv edited "source/$1"
}

# hash_of SOURCE NAME
hash_of() {
    voxleak convert -q "$1" --as "$2" -o model &&
        voxleak inspect --json ./model | jq -r '.content_hash[:16]'
}

transcript() {
    voxleak convert -q source --as asr -o model &&
        voxleak transcribe -q --no-cache -m ./model "$CLIP" | cut -d' ' -f2-
}

# What transformers gives for the fixture asr as it is.
upstream() {
    jq -r 'first(.[] | select(.folder == "asr" and .audio == "low.wav")).transcript' \
        "$FIXTURES/expected.json"
}

test_the_hashes_of_the_first_release_stand() {
    while read -r folder name hash; do
        same "$(hash_of "$FIXTURES/models/$folder" "$name")" "$hash"
        holds model '"version":"1"'
    done <<'HASHES'
e-vpc e-vpc e8bfbd97211fdea0
ecapa-voxceleb ecapa-voxceleb 199cc345238c73ae
w-nt w-nt 21779f119e8c6f07
w-nt-group-norm w-nt 55f25821a199aa24
genaid genaid ebb50801d69ec558
asr asr 506c8caae3fae4c2
asr-layer-norm asr 8282b03eecfcaa4e
HASHES
}

test_settings_that_change_nothing_leave_the_hash() {
    copy asr
    local hash
    hash=$(hash_of source asr)
    echo '{"model_max_length": 1000000000000000019884624838656, "do_lower_case": false,
        "pad_token": {"content": "<pad>"}, "added_tokens_decoder": {"32": {"content": "<x>"}}}' \
        >source/tokenizer_config.json
    edit special_tokens_map.json '.pad_token = "E"' # not read beside added_tokens_decoder
    same "$(hash_of source asr)" "$hash"

    copy e-vpc
    hash=$(hash_of source e-vpc)
    printf '    %s\n' 'activation: !ref <a>' 'groups: [1, 1, 1, 1, 1]' >>source/hyperparams.yaml
    printf '%s\n' 'a: !ref <b>' 'b: !name:torch.nn.ReLU' 'sample_rate: 16000.0' \
        'classifier: !new:some.Other' >>source/hyperparams.yaml
    same "$(hash_of source e-vpc)" "$hash"
}

test_a_processor_config_outranks_the_preprocessor_config() {
    local key hash
    hash=$(hash_of "$FIXTURES/models/asr-layer-norm" asr) # its do_normalize is false
    for key in feature_extractor audio_processor; do
        copy asr-layer-norm
        edit preprocessor_config.json '.do_normalize = true'
        edit processor_config.json ".$key.do_normalize = false"
        same "$(hash_of source asr)" "$hash"
    done
    edit processor_config.json '.audio_processor.sampling_rate = 8000'
    exits 1 "processor_config.json: sampling_rate is 8000" voxleak convert source --as asr -o out
}

test_added_tokens_fill_the_vocabulary() {
    copy asr
    edit vocab.json 'with_entries(select(.value < 20))'
    same "$(transcript | sed 's/<unk>//g')" "$(upstream | sed 's/<unk>//g' | tr -d "FGYPBVK'XJQZ")"
    jq 'with_entries(select(.value >= 20))' "$FIXTURES/models/asr/vocab.json" >source/added_tokens.json
    same "$(transcript)" "$(upstream)"
    jq '{added_tokens_decoder: with_entries({key: "\(.value)", value: {content: .key}})}' \
        source/added_tokens.json >source/tokenizer_config.json
    echo '{"wrong": 20}' >source/added_tokens.json
    same "$(transcript)" "$(upstream)"
}

test_the_tokenizer_decides_how_a_transcript_is_spelt() {
    copy asr
    edit tokenizer_config.json '.do_lower_case = true'
    same "$(transcript)" "$(upstream | tr '[:upper:]' '[:lower:]')"
    holds model '"version":"2"' # the first release would misread it

    copy asr
    sed -i 's/"|"/"_"/' source/vocab.json
    edit special_tokens_map.json '.word_delimiter_token = "_"'
    edit vocab.json '{deu: {}, eng: .}'
    exits 1 target_lang voxleak convert source --as asr -o out
    edit tokenizer_config.json '.target_lang = "eng"'
    same "$(transcript)" "$(upstream)"

    copy asr
    local letter
    letter=$(upstream | sed -E 's/.* ([A-Z]).*/\1/')
    sed -i "s/\"$letter\"/\",\"/" source/vocab.json
    edit tokenizer_config.json '.clean_up_tokenization_spaces = true'
    same "$(transcript)" "$(upstream | sed "s/ \?$letter/,/g; s/ ' /'/g")"
}

test_what_transformers_would_run_otherwise_is_refused() {
    while IFS=';' read -r file filter message; do
        copy asr
        edit "$file" "$filter"
        exits 1 "$message" voxleak convert source --as asr -o out
    done <<'CASES'
tokenizer_config.json;.pad_token = "<s>";the blank is ambiguous
config.json;.pad_token_id = 1;the blank is ambiguous
tokenizer_config.json;.tokenizer_class = "Wav2Vec2PhonemeCTCTokenizer";tokenizer_class
preprocessor_config.json;.feature_size = 80;feature_size
preprocessor_config.json;.feature_extractor_type = "WhisperFeatureExtractor";feature_extractor_type
config.json;del(.num_attention_heads);12 attention heads
vocab.json;.A = 40;'A' needs a number of its own
vocab.json;.extra = 32;vocab.json has 33 entries
CASES
}

test_what_speechbrain_would_run_otherwise_is_refused() {
    while IFS=';' read -r script message; do
        copy e-vpc
        sed -i "$script" source/hyperparams.yaml
        exits 1 "$message" voxleak convert source --as e-vpc -o out
    done <<'CASES'
/std_norm/d;std_norm is True by default
/norm_type/d;norm_type is global by default
s/std_norm: False/std_norm: true/;mean_var_norm: std_norm is true
s/std_norm: False/&\n    mean_norm: False/;mean_norm is False
/^mean_var_norm/,/std_norm/d;no mean_var_norm
1i sample_rate: 8000;sample_rate is 8000
s/Fbank/MFCC/;features.MFCC
s/Fbank/&\n    filter_shape: gaussian/;filter_shape
s/Fbank/&\n    requires_grad: True/;requires_grad
s/Fbank/&\n    hop_length: !ref <ten> * 2/;hop_length
s/Fbank/&\n    dither: 1/;its argument 'dither'
$a\    activation: !name:torch.nn.Tanh;activation is Tanh
$a\    activation: !name:torch.nn.LeakyReLU {negative_slope: 0.2};activation
$a\    groups: [1, 2, 1, 1, 1];groups is 2
s/dilations: .1/dilations: [0/;dilations
1i modules: {mean_var_norm: !new:a.GlobalNorm {}};GlobalNorm
1i audio_normalizer: !new:a.AudioNormalizer {sample_rate: 8000};audio_normalizer: sample_rate
1i a: : :;line 1
CASES
}

test_the_recipe_of_an_encoder_is_read_too() {
    copy genaid
    local hash other
    hash=$(hash_of source genaid)
    cat >recipe <<'YAML'
modules:
    noise: !new:speechbrain.lobes.augment.EnvCorrupt {}
    wav2vec2: !new:speechbrain.lobes.models.huggingface_wav2vec.HuggingFaceWav2Vec2
        source: facebook/wav2vec2-large-xlsr-53
        output_norm: True
    preout_mlp: !new:speechbrain.lobes.models.VanillaNN.VanillaNN
        activation: !name:torch.nn.GELU
YAML
    cp recipe source/hyperparams.yaml
    same "$(hash_of source genaid)" "$hash"
    for script in s/GELU/ReLU/ s/True/False/; do
        sed $script recipe >source/hyperparams.yaml
        other=$(hash_of source genaid)
        [ "$other" != "$hash" ]
    done
    sed 's/xlsr-53/other/' recipe >source/hyperparams.yaml
    exits 1 "source is facebook/wav2vec2-large-other" voxleak convert source --as genaid -o out
    sed '$a\    again: !ref <loop>\nloop: !new:a.Sequential [!ref <loop>]' recipe >source/hyperparams.yaml
    exits 1 "more than 256 modules" voxleak convert source --as genaid -o out
}

test_the_wrappers_of_training_are_removed() {
    local file=$FIXTURES/models/asr/model.safetensors length hash filter
    length=$(($(od -An -tu8 -N8 "$file")))
    hash=$(hash_of "$FIXTURES/models/asr" asr)
    for filter in '"_orig_mod." + .' '"_orig_mod.module." + .' '"module._orig_mod." + .' \
        'sub("encoder"; "encoder._orig_mod")'; do
        copy asr
        {
            printf '\0\200\0\0\0\0\0\0%-32768s' "$(head -c $((8 + length)) "$file" | tail -c +9 |
                jq -c "del(.__metadata__) | with_entries(.key |= ($filter))")"
            tail -c +$((9 + length)) "$file"
        } >source/model.safetensors
        same "$(hash_of source asr)" "$hash"
    done
}
