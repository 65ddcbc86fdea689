unset MAKEFLAGS MAKELEVEL DESTDIR

project_make() {
    make -s -C "$ROOT" BUILD="$(realpath --relative-base="$ROOT" "$BUILD")" "$@"
}

# use_prefix DIR: from here on the program and the library are the ones installed there.
use_prefix() {
    local library
    library=$(dirname "$(find "$1" -name libvoxleak.so)")
    export PATH=$1/bin:$PATH LD_LIBRARY_PATH=$library PKG_CONFIG_PATH=$library/pkgconfig
    same "$(command -v voxleak)" "$1/bin/voxleak"
}

install_here() {
    project_make install PREFIX="$PWD/prefix"
    use_prefix "$PWD/prefix"
}

# add_models NAME...: the tiny seeded ones, under their catalogue names.
add_models() {
    for name; do voxleak convert --quiet "$FIXTURES/models/$name" --as "$name"; done
}

# Converts, anonymises and audits, from ./corpus/manifest.tsv.
main_job() {
    add_models e-vpc
    voxleak anonymise corpus/manifest.tsv --alpha 0.8 -o mcadams
    voxleak audit --original corpus/manifest.tsv --system mcadams=mcadams -m e-vpc -m fbank-stats \
        -o report >tables
    holds tables mcadams
    holds report/results.csv mcadams,e-vpc,ignorant,pretrained,speaker,all,eer,
    holds report/report.html '</html>'
}

# example LANGUAGE [N]: the Nth such block of the library's manual.
example() {
    awk -v fence='```'"$1" -v wanted="${2:-1}" \
        '/^```/ { inside = $0 == fence && ++seen == wanted; next } inside' "$ROOT/docs/library.md"
}

# Builds and runs the manual's C example with the manual's own commands.
check_c_example() {
    add_models ecapa-voxceleb
    cp "$FIXTURES/audio/low.wav" a.wav
    cp "$FIXTURES/audio/high.wav" b.wav
    example c >similarity.c
    near "$(example sh | sh -e)" "$(voxleak compare -m ecapa-voxceleb a.wav b.wav)" 0.0001
}
