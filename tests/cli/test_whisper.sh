# Whisper's choices, side files and loops. tests/unit/test_parity.c holds it against upstream.
WHISPERS=$FIXTURES/whispers

# upstream CHOICES: its transcript of low.wav by the multilingual model.
upstream() {
    jq -r --arg choices "$1" '.[] | select(.folder == "../whispers/multilingual" and
        .model == $choices and .audio == "low.wav" and .repeat == 1) | .transcript' \
        "$WHISPERS/expected.json"
}

heard() { voxleak transcribe -q --json "$@" "$FIXTURES/audio/low.wav" | jq -r '.[0].text'; }

# edit FOLDER FILE FILTER: leaves ./source, a copy whose file jq has changed, or lacks if no filter.
edit() {
    rm -rf source && cp -r "$WHISPERS/$1" source
    if [ "$3" ]; then jq "$3" "$WHISPERS/$1/$2" >"source/$2"; else rm "source/$2"; fi
}

test_the_cache_tells_languages_and_beams_apart() {
    voxleak convert -q "$WHISPERS/multilingual" -o model
    [ "$(upstream :beams=2)" != "$(upstream :language=haw:beams=2)" ]
    [ "$(upstream '')" != "$(upstream :beams=5)" ]
    for _ in computed cached; do
        same "$(heard -m ./model)" "$(upstream '')"
        same "$(heard -m ./model --beams 2)" "$(upstream :beams=2)"
        same "$(heard -m ./model --beams 5)" "$(upstream :beams=5)"
        same "$(heard -m ./model:beams=2 --language Hawaiian)" "$(upstream :language=haw:beams=2)"
    done
}

test_an_audit_takes_the_choices_after_a_name() {
    voxleak convert -q "$WHISPERS/multilingual" -o model
    printf 'utt,path,speaker,text\nu,%s,s,one two\n' "$FIXTURES/audio/low.wav" >corpus.csv
    voxleak audit -q --original corpus.csv -m model:language=de -m wide=model:beams=2 -o out >stdout
    same "$(awk -F, '$7 == "wer" { print $2 }' out/results.csv | xargs)" "model:language=de wide"
}

test_a_choice_that_the_model_lacks_is_refused() {
    local audio=$FIXTURES/audio/low.wav beams
    voxleak convert -q "$WHISPERS/multilingual" -o model
    voxleak convert -q "$WHISPERS/english" -o english
    exits 2 "one of de en haw" voxleak transcribe -m ./model --language fr "$audio"
    exits 2 "only English" voxleak transcribe -m ./english --language de "$audio"
    same "$(heard -m ./english --language EN)" "$(heard -m ./english)"
    for beams in 0 17 2.5 -1 many 18446744073709551617; do
        exits 2 "1 to 16 beams" voxleak transcribe -m ./model --beams $beams "$audio"
    done
    exits 2 "only a Whisper" voxleak transcribe -m fbank-stats --language de "$audio"
}

test_a_tuned_model_keeps_its_language_and_beams() {
    local filter
    for filter in '.language = "<|haw|>"' '.language = "Hawaiian"' \
        '.forced_decoder_ids[0][1] = .lang_to_id["<|haw|>"]'; do
        edit multilingual generation_config.json "$filter"
        voxleak convert -q source -o model
        same "$(heard -m ./model --beams 2)" "$(upstream :language=haw:beams=2)"
        same "$(heard -m ./model --beams 2 --language auto)" "$(upstream :beams=2)"
    done
    edit multilingual generation_config.json '.num_beams = 5'
    jq .model.vocab source/tokenizer.json >source/vocab.json && rm source/tokenizer.json
    voxleak convert -q source -o model
    same "$(heard -m ./model)" "$(upstream :beams=5)"
}

test_a_setting_that_is_not_obeyed_is_refused() {
    while IFS=';' read -r file filter message; do
        edit multilingual "$file" "$filter"
        exits 1 "$message" voxleak convert source -o out
    done <<'CASES'
config.json;.activation_function = "relu";activation_function
config.json;.tie_word_embeddings = false;tie_word_embeddings
config.json;.architectures = ["WhisperForAudioClassification"];WhisperForAudioClassification
config.json;.decoder_attention_heads = 4;decoder_attention_heads
config.json;.decoder_layers = 1;model.decoder.layers.1
processor_config.json;.feature_extractor.chunk_length = 30;chunk_length
processor_config.json;.feature_extractor.dither = 0.1;dither
generation_config.json;;generation_config.json
generation_config.json;.forced_decoder_ids[1][1] = .task_to_id.translate;translate
generation_config.json;.repetition_penalty = 1.2;repetition_penalty
generation_config.json;.language = "french";french
generation_config.json;.suppress_tokens = [99];suppress_tokens
generation_config.json;.no_timestamps_token_id = 99;no_timestamps_token_id
tokenizer.json;;vocab.json
CASES
}

# Each token of this model's transcript is one character.
test_a_loop_is_stopped_at_its_fortieth_token() {
    voxleak convert -q "$WHISPERS/looping" -o model
    same "$(voxleak transcribe -q --json -m ./model "$FIXTURES/audio/high.wav" | jq -r '.[0].text')" \
        "$(jq -rR 'select(length > 90) | first(range(40; length) as $n | .[:$n] |
            select(.[-40:] | explode | unique | length == 1))' "$WHISPERS/looping/high.txt")"
}

test_a_trace_of_several_windows_names_each_tensor_once() {
    voxleak convert -q "$WHISPERS/multilingual" -o model
    sox "$FIXTURES/audio/low.wav" long.wav repeat 4
    voxleak trace -q -m ./model:beams=2 long.wav -o trace
    jq -r '.tensors[].name' trace/trace.json >names
    same "$(sort names | uniq -d)" ""
    holds names model.decoder.layers.1.encoder_attn.out_proj
    holds names proj_out.1
}
