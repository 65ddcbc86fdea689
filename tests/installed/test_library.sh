. "$ROOT/tests/installed/lib.sh"

test_both_libraries_define_the_api_and_nothing_else() {
    local declared
    declared=$(cc -E -P "$ROOT/include/voxleak.h" | grep -oP 'visibility.*\K\bvl_\w+(?=\()' | sort)
    same "$(nm -Dj --defined-only "$BUILD/libvoxleak.so")" "$declared"
    same "$(nm -gj --defined-only "$BUILD/libvoxleak.a")" "$declared"
}

test_the_library_links_only_what_the_api_needs() {
    readelf -d "$BUILD/libvoxleak.so" >dynamic
    holds dynamic 'soname: [libvoxleak.so.0]'
    for library in yaml minizip csv; do lacks dynamic "lib$library"; done
    nm -Duj "$BUILD/libvoxleak.so" >imports
    exits 1 '' grep -E '^(exit|printf|puts|stdout|stderr|popen|system)@' imports
    lacks "$BUILD/libvoxleak.so" curl # the only program that it starts is ffmpeg
}

test_the_header_is_strict_c99_and_cpp() {
    cc -std=c99 -Wall -Wextra -pedantic -Werror -fsyntax-only "$ROOT/include/voxleak.h"
    clang -x c++ -Wall -Wextra -pedantic -Werror -fsyntax-only "$ROOT/include/voxleak.h"
}

test_the_c_example() {
    install_here
    check_c_example
    exits 1 missing.wav ./similarity ecapa-voxceleb a.wav missing.wav
    cc -Wall -Wextra -Werror -fsyntax-only -Iprefix/include similarity.c

    example sh 2 | sh -e
    rm -r prefix
    same "$(./similarity ecapa-voxceleb a.wav a.wav)" 1.0000
}

test_four_threads_share_a_model_and_nothing_leaks() {
    install_here
    add_models e-vpc w-nt genaid asr
    cc "$ROOT/tests/installed/threads.c" -pthread $(pkg-config --cflags --libs voxleak) -o threads
    local call=(./threads "$FIXTURES/audio/stereo-44100.flac" e-vpc w-nt genaid asr asr:1 fbank-stats)
    "${call[@]}"
    valgrind --quiet --error-exitcode=1 --leak-check=full --show-leak-kinds=definite,indirect,possible \
        --errors-for-leak-kinds=definite,indirect,possible "${call[@]}"
}
