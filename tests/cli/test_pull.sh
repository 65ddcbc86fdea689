# Every request goes to tests/hub/hub, on the loopback address.
WNT=Orange/Speaker-wavLM-pro/resolve

# start_hub MODE: serves ./hub, logs to ./MODE.log, and sets HUB_URL.
start_hub() {
    mkdir -p hub/$WNT
    cp -rT "$FIXTURES/models/w-nt" hub/$WNT/main
    local port
    exec {port}< <(exec "$BUILD/tests/hub/hub" hub "$1" 2>"$1.log")
    hubs+=($!)
    trap 'kill "${hubs[@]}"' EXIT
    read -r -u "$port" port
    HUB_URL=http://127.0.0.1:$port
    export HF_ENDPOINT=$HUB_URL
    unset {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY
}

nothing_left() {
    same "$(find home -mindepth 2)" ""
}

test_pull_follows_redirects_converts_and_states_the_licence() {
    start_hub redirect
    HF_ENDPOINT=$HUB_URL/ exits 0 "no hash is known" voxleak pull w-nt
    holds stdout CC-BY-SA-3.0
    same "$(ls -A -I .verified home/models)" w-nt.safetensors
    voxleak convert "$FIXTURES/models/w-nt" --as w-nt -o local.safetensors >/dev/null
    cmp local.safetensors home/models/w-nt.safetensors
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
    cp -r hub/$WNT/main hub/$WNT/wnta64
    exits 1 "w-nt-128: config.json: the download failed" voxleak pull w-nt-128 w-nt-64
    holds stderr 404
    same "$(ls -A -I .verified home/models)" w-nt-64.safetensors
    voxleak trace -m w-nt-64 "$FIXTURES/audio/short.wav" >/dev/null
}

test_a_refusal_says_how_to_fetch_by_hand() {
    start_hub forbid
    exits 1 403 voxleak pull w-nt
    holds stderr "$HUB_URL/$WNT/main/model.safetensors"
    holds stderr "voxleak convert FOLDER --as w-nt"
    nothing_left
}

test_a_cut_connection_leaves_nothing() {
    start_hub cut
    exits 1 "model.safetensors: the download failed: curl: (18)" voxleak pull w-nt
    nothing_left
}

test_a_wrong_hash_leaves_nothing() {
    start_hub serve
    local folder=hub/speechbrain/spkrec-ecapa-voxceleb/resolve
    mkdir -p $folder
    cp -r "$FIXTURES/models/ecapa-voxceleb" $folder/0f99f2d0ebe89ac095bcc5903c4dd8f72b367286
    exits 1 "hyperparams.yaml: wrong SHA-256" voxleak pull ecapa-voxceleb
    nothing_left
}

test_a_web_page_or_a_flood_in_place_of_a_file_leaves_nothing() {
    start_hub serve
    echo '<html>Please log in</html>' >hub/$WNT/main/model.safetensors
    exits 1 "a web page" voxleak pull w-nt
    truncate -s 5M hub/$WNT/main/config.json
    exits 1 "far more than" voxleak pull w-nt
    nothing_left
}

test_a_failed_pull_keeps_the_installed_model_and_clears_old_downloads() {
    start_hub cut
    voxleak convert "$FIXTURES/models/w-nt" --as w-nt >/dev/null
    cp home/models/w-nt.safetensors before
    mkdir home/models/.download
    touch home/models/.download/.left.partial
    exits 1 "the download failed" voxleak pull --force w-nt
    cmp before home/models/w-nt.safetensors
    same "$(ls -A -I .verified home/models)" w-nt.safetensors
}

test_proxy_variables_are_honoured() {
    start_hub serve
    local proxy=$HUB_URL
    start_hub forbid
    http_proxy=$proxy no_proxy=127.0.0.1 exits 1 403 voxleak pull w-nt
    http_proxy=$proxy voxleak pull -q w-nt
    holds serve.log "$HUB_URL/$WNT/main/config.json"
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
