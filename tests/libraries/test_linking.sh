test_the_libraries_are_the_environments() {
    ldd "$BUILD/voxleak" >linked
    for name in sndfile jansson nettle minizip fftw3 soxr utf8proc yaml; do
        grep -E "lib$name.* => .*/${BUILD##*/}/lib/" linked
    done
}

# The environment's oldest jansson is 2.14. These are the functions that have come since 2.13.
test_jansson_2_13_would_do() {
    nm -D --undefined-only "$BUILD/voxleak" >used
    holds used json_object_get
    for name in object_getn object_setn_new object_deln object_iter_key_len alloc_funcs2; do
        lacks used "$name"
    done
}
