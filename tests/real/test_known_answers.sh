# The first values that SpeechBrain's pull request 2773 prints, to five figures, for its own sample.
test_the_published_embedding() {
    voxleak embed -m "$MODELS/ecapa-voxceleb.safetensors" "$DATA/known-answer/spk1_snt1.wav" -o e.tsv
    local column=2
    for expected in 9.5570 12.869 21.377 -15.700 12.040; do
        near "$(cut -f "$column" e.tsv)" "$expected" 0.001
        column=$((column + 1))
    done
}

# LibriSpeech's own transcript, which the model gets word for word.
test_a_real_transcript() {
    voxleak transcribe -m "$MODELS/asr.safetensors" \
        "$DATA/librispeech/audio/1688/1688-142285-0002.flac" >text
    same "$(cat text)" "1688-142285-0002 YOU DON'T MEAN THAT YOU THOUGHT ME SO SILLY"
}
