. "$ROOT/tests/cli/audit_lib.sh"

test_the_demo_ends_in_one_screen_offline() {
    mkdir bin
    printf '#!/bin/sh\necho "curl: (6) Could not resolve host" >&2\nexit 6\n' >bin/curl
    chmod +x bin/curl
    COLUMNS=80 PATH=$PWD/bin:$PATH exits 0 'resolve host' "$ROOT/tools/demo/run" demo
    holds stdout "mcadams is not good enough"
    between "$(wc -l <stdout)" 8 20
    holds demo/audit/report.html 'Its pitch correlation is 0.'
    between "$(wc -L <stdout)" 60 80
    holds stdout 'ecapa-voxceleb is left out'
    holds stdout 'asr is left out'
    holds stdout 'This speech is synthetic'
    holds demo/audit/results.csv mcadams,fbank-stats,lazy-informed,pretrained,speaker,all,eer,
}
