# bare_machine [MANAGER]: ./bin is a machine with no compiler and no pkg-config. Its package manager
# only writes its arguments to ./calls.
bare_machine() {
    mkdir bin
    for tool in bash cat env grep; do ln -s "$(command -v "$tool")" bin; done
    printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
    [ $# = 0 ] || printf '#!/bin/sh\necho "$*" >>calls\nexit "${MANAGER_EXIT:-0}"\n' >"bin/$1"
    find bin -type f -exec chmod +x {} +
    setup=(env -u CC -u PKG_CONFIG PATH="$PWD/bin" "$ROOT/tools/setup")
}

test_it_installs_with_apt() {
    bare_machine apt-get
    exits 0 Installing "${setup[@]}" demo
    holds calls 'install -qq --no-install-recommends gcc make pkgconf libc6-dev libsndfile1-dev'
    holds calls espeak-ng
    lacks calls cmocka
}

test_it_prints_the_line_when_apt_fails() {
    bare_machine apt-get
    MANAGER_EXIT=100 exits 1 'sudo apt-get install gcc make' "${setup[@]}" test
}

test_it_prints_the_line_for_another_system() {
    bare_machine dnf
    exits 1 'sudo dnf install gcc make pkgconf-pkg-config glibc-devel libsndfile-devel' "${setup[@]}"
    [ ! -e calls ]
}

test_it_names_what_an_unknown_system_lacks() {
    bare_machine
    exits 1 "soxr.pc (Debian's libsoxr-dev)" "${setup[@]}"
}
