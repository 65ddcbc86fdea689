# Every request goes to tests/hub/hub, on the loopback address.
WNT=Orange/Speaker-wavLM-pro/resolve
PIN=8451deb7b5019b9a99b1ed6a528dc75ba6b62b08

# start_hub MODE [URL]: serves ./hub, logs to ./MODE.log, and sets HUB_URL.
start_hub() {
    mkdir -p hub/$WNT
    cp -rT "$FIXTURES/models/w-nt" hub/$WNT/$PIN
    local port
    exec {port}< <(exec "$BUILD/tests/hub/hub" hub "$@" 2>"$1.log")
    hubs+=($!)
    trap 'kill "${hubs[@]}"' EXIT
    read -r -u "$port" port
    HUB_URL=http://127.0.0.1:$port
    export HF_ENDPOINT=$HUB_URL HF_HOME=$PWD/hf
    unset HF_TOKEN HF_HUB_CACHE HUGGINGFACE_HUB_CACHE
    unset {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY
}

nothing_left() {
    same "$(find home -mindepth 2)" ""
}

is_the_fixture() {
    voxleak convert -q "$FIXTURES/models/w-nt" --as w-nt -o local.safetensors
    cmp local.safetensors "home/models/$1.safetensors"
}

test_pull_follows_redirects_converts_and_states_the_licence() {
    start_hub redirect
    HF_ENDPOINT=$HUB_URL/ exits 0 "an unconfirmed record gives ad40a04ae6f0" voxleak pull -q w-nt
    holds stdout CC-BY-SA-3.0
    same "$(ls -A -I .verified home/models)" w-nt.safetensors
    is_the_fixture w-nt
    voxleak models >listed
    grep -q '^w-nt  *ready' listed
}

test_an_installed_model_is_not_fetched_again() {
    start_hub serve
    voxleak pull -q w-nt
    exits 0 "already installed" voxleak pull w-nt
    same "$(wc -l <serve.log)" 2
    same "$(voxleak pull -q --force --json w-nt | jq -r '.[0].path')" "$PWD/home/models/w-nt.safetensors"
    same "$(wc -l <serve.log)" 4
}

test_each_branch_has_its_own_name_and_one_failure_stops_no_other() {
    start_hub serve
    cp -r hub/$WNT/$PIN hub/$WNT/wnta64
    exits 1 "w-nt-128: config.json: the download failed" voxleak pull w-nt-128 w-nt-64
    holds stderr 404
    holds stderr "w-nt-64: no hash is known"
    same "$(ls -A -I .verified home/models)" w-nt-64.safetensors
    voxleak trace -m w-nt-64 "$FIXTURES/audio/short.wav" >/dev/null
}

test_a_refusal_says_how_to_fetch_by_hand() {
    start_hub forbid
    exits 1 403 voxleak pull w-nt
    holds stderr "$HUB_URL/$WNT/$PIN/model.safetensors"
    holds stderr "voxleak convert FOLDER --as w-nt"
    holds stderr HF_TOKEN
    same "$(wc -l <forbid.log)" 1
    nothing_left
}

test_a_failed_pull_keeps_the_installed_model_and_the_next_one_resumes() {
    start_hub cut
    voxleak convert -q "$FIXTURES/models/w-nt-group-norm" --as w-nt
    cp home/models/w-nt.safetensors before
    exits 1 "model.safetensors: the download failed: curl: (18)" voxleak pull --force w-nt
    holds stderr "The next pull resumes"
    cmp before home/models/w-nt.safetensors
    start_hub forbid
    exits 1 "The next pull resumes" voxleak pull --force w-nt
    cp -r home interrupted

    start_hub serve
    voxleak pull -q --force w-nt
    holds serve.log "model.safetensors from $(($(stat -c %s hub/$WNT/$PIN/model.safetensors) / 2))"
    is_the_fixture w-nt
    same "$(ls -A -I .verified home/models)" w-nt.safetensors

    # A part that is damaged, or too long, is fetched anew.
    sha256sum <hub/$WNT/$PIN/model.safetensors | cut -c-64 >hub/$WNT/$PIN/model.safetensors.sha256
    for size in +100 1M; do
        rm -r home && cp -r interrupted home
        truncate -s $size home/models/.download-*/*.part
        voxleak pull -q --force w-nt
        is_the_fixture w-nt
    done
}

test_passing_faults_are_retried() {
    start_hub choppy
    exits 0 "503; trying again" voxleak pull w-nt
    holds choppy.log "model.safetensors from 80000"
    is_the_fixture w-nt
    start_hub rangeless
    voxleak pull -q --force w-nt
    is_the_fixture w-nt
}

test_the_token_reaches_the_hub_alone_and_is_on_no_command_line() {
    start_hub serve
    start_hub redirect "${HUB_URL/127.0.0.1/localhost}"
    mkdir bin
    printf '#!/bin/sh\necho "$@" >>arguments\nexec %s "$@"\n' "$(command -v curl)" >bin/curl
    chmod +x bin/curl
    HF_TOKEN=$'made-up\r\n' PATH=$PWD/bin:$PATH exits 0 "" voxleak pull w-nt
    same "$(grep -c 'token made-up$' redirect.log) $(grep -c 'token none$' serve.log)" "2 2"
    holds arguments config.json
    lacks arguments made-up
    lacks stderr made-up
    HF_TOKEN=$'made\nup' exits 1 "one line" voxleak pull --force w-nt

    # A model that is published elsewhere gets no token. This curl only notes what it is given.
    printf '#!/bin/sh\ncat >input\nexit 2\n' >bin/curl
    HF_TOKEN=made-up PATH=$PWD/bin:$PATH exits 1 "" voxleak pull e-vpc
    lacks input made-up
}

# cache_copy FOLDER REPOSITORY COMMIT: into ./hf, as huggingface_hub lays it out.
cache_copy() {
    local cache=hf/hub/models--${2/\//--} file blob
    mkdir -p "$cache"/{blobs,refs,"snapshots/$3"}
    for file in "$1"/*; do
        blob=$(sha256sum <"$file" | cut -c-64)
        cp "$file" "$cache/blobs/$blob"
        ln -s "../../blobs/$blob" "$cache/snapshots/$3/${file##*/}"
    done
}

test_a_copy_in_the_hugging_face_cache_is_used_unless_it_is_damaged() {
    start_hub serve
    local cache=hf/hub/models--Orange--Speaker-wavLM-pro
    cache_copy "$FIXTURES/models/w-nt" Orange/Speaker-wavLM-pro $PIN
    printf $PIN >$cache/refs/wnta64
    cp -r hf before
    exits 0 "using the Hugging Face cache" voxleak pull w-nt w-nt-64
    is_the_fixture w-nt
    is_the_fixture w-nt-64
    same "$(wc -l <serve.log)" 0
    diff -r hf before
    exits 1 404 voxleak pull --force w-nt-64 # the hub is asked where the branch is now

    truncate -s -1 $cache/snapshots/$PIN/model.safetensors
    HF_HOME=absent HF_HUB_CACHE=hf/hub exits 0 "is damaged" voxleak pull --force w-nt
    is_the_fixture w-nt
}

test_all_files_of_a_branch_come_from_one_commit() {
    start_hub serve
    echo $PIN >hub/commit
    mkdir hub/$WNT/wnta64
    cp hub/$WNT/$PIN/config.json hub/$WNT/wnta64
    voxleak pull -q w-nt-64
    is_the_fixture w-nt-64
}

test_a_wrong_hash_leaves_nothing() {
    start_hub serve
    local folder=hub/speechbrain/spkrec-ecapa-voxceleb/resolve
    mkdir -p $folder
    cp -r "$FIXTURES/models/ecapa-voxceleb" $folder/0f99f2d0ebe89ac095bcc5903c4dd8f72b367286
    exits 1 "hyperparams.yaml: wrong SHA-256" voxleak pull ecapa-voxceleb
    printf '"%064d"\n' 1 >hub/$WNT/$PIN/model.safetensors.sha256 # as the hub states it
    exits 1 "model.safetensors: wrong SHA-256" voxleak pull w-nt
    nothing_left
}

test_a_web_page_or_a_flood_in_place_of_a_file_leaves_nothing() {
    start_hub serve
    echo '<html>Please log in</html>' >hub/$WNT/$PIN/model.safetensors
    exits 1 "a web page" voxleak pull w-nt
    truncate -s 5M hub/$WNT/$PIN/config.json
    exits 1 "far more than" voxleak pull w-nt
    nothing_left
}

test_proxy_variables_are_honoured() {
    start_hub serve
    local proxy=$HUB_URL
    start_hub forbid
    http_proxy=$proxy no_proxy=127.0.0.1 exits 1 403 voxleak pull w-nt
    http_proxy=$proxy voxleak pull -q w-nt
    holds serve.log "$HUB_URL/$WNT/$PIN/config.json"
}

test_the_endpoint_is_not_read_by_a_shell() {
    start_hub serve
    HF_ENDPOINT=$HUB_URL'/$(>touched);[1-2]' exits 1 404 voxleak pull w-nt
    [ ! -e touched ]
    same "$(wc -l <serve.log)" 1
}

test_what_cannot_be_downloaded_is_explained() {
    start_hub serve
    exits 1 "voxleak convert FILE.zip --as genaid" voxleak pull genaid
    exits 2 "the catalogue has e-vpc, w-nt" voxleak pull w-nt whisper
    exits 1 "cannot run curl" env PATH=/nonexistent "$BUILD/voxleak" pull w-nt
    same "$(wc -l <serve.log)" 0
}

# publish FOLDER NAME [REVISION]
publish() {
    mkdir -p "hub/$2/resolve"
    cp -r "$1" "hub/$2/resolve/${3:-main}"
}

same_model() {
    voxleak convert -q "$2" -o local.safetensors
    cmp local.safetensors "home/models/hub/$1.safetensors"
}

test_any_model_of_the_families_is_pulled_by_name_and_revision() {
    start_hub serve
    local folder
    for folder in hubert-ctc ecapa-blocks speechbrain-letters; do
        publish "$FIXTURES/families/$folder" someone/$folder
        voxleak pull -q someone/$folder
        same_model someone/$folder "$FIXTURES/families/$folder"
    done
    publish "$FIXTURES/whispers/tuned" someone/tuned
    voxleak pull -q someone/tuned
    same_model someone/tuned "$FIXTURES/whispers/tuned"
    publish "$FIXTURES/models/asr-layer-norm" someone/hubert-ctc v1.0
    voxleak pull -q someone/hubert-ctc@v1.0
    same_model someone/hubert-ctc@v1.0 "$FIXTURES/models/asr-layer-norm"
    voxleak embed -q -m someone/hubert-ctc@v1.0:1 "$FIXTURES/audio/low.wav" >/dev/null
    voxleak models | grep '^someone/hubert-ctc@v1.0  *ready'
    voxleak pull -q --force --predicts accent someone/ecapa-blocks
    same "$(voxleak inspect --json someone/ecapa-blocks | jq -r .predicts)" accent

    exits 1 "check the name and the revision" voxleak pull someone/hubert-ctc@v2
    for folder in ../x a/.. a/b/c a/b@ a/b@c@d 'a/b?c' /a a/; do
        exits 2 "OWNER/REPOSITORY" voxleak pull "$folder"
    done
}

test_a_model_that_cannot_run_is_refused_before_its_weights() {
    start_hub serve
    while IFS=';' read -r folder file script message; do
        rm -rf hub/a && publish "$FIXTURES/families/$folder" a/b
        sed -i "$script" "hub/a/b/resolve/main/$file"
        exits 1 "$message" voxleak pull a/b
        lacks stderr .download
    done <<'CASES'
hubert;config.json;s/"hubert"/"bert"/;model_type in config.json is bert
wav2vec2;config.json;s/"add_adapter": false/"add_adapter": true/;adapter
wavlm-labels;config.json;s/Sequence/Speech/;WavLMForSpeechClassification
../whispers/tuned;generation_config.json;s/"task": "transcribe"/"task": "translate"/;task
wavlm-ctc;tokenizer_config.json;s/CTCTok/PhonemeCTCTok/;tokenizer_class
ecapa-accents;hyperparams.yaml;/std_norm/d;a/b: hyperparams.yaml: mean_var_norm: std_norm
CASES
    same "$(grep -cE '(safetensors|bin|model.ckpt) ' serve.log || true)" 0
    nothing_left
}

test_a_cached_model_is_pulled_without_the_hub() {
    start_hub forbid
    cache_copy "$FIXTURES/families/wavlm-xvector" a/b $PIN
    printf $PIN >hf/hub/models--a--b/refs/main
    exits 0 "is taken not to exist" voxleak pull -q a/b
    same_model a/b "$FIXTURES/families/wavlm-xvector"
    same "$(wc -l <forbid.log)" 1
}
