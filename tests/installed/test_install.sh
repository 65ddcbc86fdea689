. "$ROOT/tests/installed/lib.sh"

commands() {
    for file in "$ROOT"/tools/commands/*.c; do basename "$file" .c; done
}

test_destdir_and_uninstall() {
    local where=(DESTDIR="$PWD/a stage" PREFIX=/opt/v) version
    version=$(voxleak --version | cut -d ' ' -f 2)
    project_make install "${where[@]}"
    same "$(cd 'a stage/opt/v' && find -L . -type f | sort | xargs)" "$(echo ./bin/voxleak \
        ./include/voxleak.h ./lib/libvoxleak.{a,so,so.0,so."$version"} ./lib/pkgconfig/voxleak.pc \
        ./share/bash-completion/completions/voxleak ./share/man/man1/voxleak.1 \
        ./share/voxleak/voxleak.sbatch)"
    holds 'a stage/opt/v/lib/pkgconfig/voxleak.pc' libdir=/opt/v/lib
    project_make uninstall "${where[@]}"
    same "$(find 'a stage' ! -type d)" ''
}

test_installed_from_a_clone_that_is_then_deleted() {
    git clone --quiet "file://$ROOT" checkout
    make -s -j2 -C checkout install PREFIX="$PWD/prefix" CFLAGS=-O1
    checkout/tools/demo/speak corpus
    rm -rf checkout
    use_prefix "$PWD/prefix"
    main_job
    check_c_example
}

test_the_debian_package() {
    project_make deb
    local package=$BUILD/voxleak_$(voxleak --version | cut -d ' ' -f 2)_$(dpkg --print-architecture).deb
    dpkg-deb --field "$package" Depends >depends
    for library in libsndfile1 libfftw3-double3 libgomp1 libcsv3; do holds depends "$library"; done
    dpkg-deb --extract "$package" root
    use_prefix "$PWD/root/usr"
    "$ROOT/tools/demo/speak" corpus
    main_job
}

test_the_man_page_has_every_command_and_option() {
    groff -man -ww -Tascii -P-cbou -rLL=300n "$BUILD/voxleak.1" >page 2>warnings
    same "$(cat warnings)" ''
    tr -s ' \n' ' ' <page >flat
    for command in $(commands); do
        voxleak "$command" --help | sed '/^options:$/d; /^$/d; s/^usage: //' | tr -s ' ' >help
        while read -r line; do holds flat "$line"; done <help
    done
}

# completions WORD...: what Tab offers after them; the last is the word being typed.
completions() {
    . "$ROOT/tools/install/completion.bash"
    COMP_WORDS=(voxleak "$@") COMP_CWORD=$#
    _voxleak voxleak "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

test_completion() {
    for command in $(commands); do same "$(completions "$command")" "$command"; done
    same "$(completions audit --orig)" --original
    same "$(completions embed --mod)" --model
    same "$(completions embed --precision i)" 'int16 int8'
    same "$(completions pull ec)" ecapa-voxceleb
    same "$(completions embed -m gen)" genaid
    same "$(completions embed -m genaid '')" ''
}
