# The Python package, installed into a fresh environment outside the checkout.
. "$ROOT/tests/cli/corpus.sh"

# check WHAT: installs it, and runs checks.py on files that the checkout's own program made.
check() {
    voices in 6 3
    voxleak anonymise -q in --alpha 0.8 -o anon
    tiny e-vpc && tiny genaid && tiny asr
    python3 -m venv env
    env/bin/pip install --quiet "$1" pandas
    BUILT=$BUILD/voxleak env/bin/python "$ROOT/tests/python/checks.py"
    same "$(env/bin/voxleak --version)" "$(voxleak --version)"
    env/bin/voxleak selftest -q >/dev/null
}

test_the_wheel_carries_its_libraries() {
    check "$BUILD"/wheel/voxleak-*.whl
    ldd env/lib/python3*/site-packages/voxleak/native/* | awk '/=>/ && !/site-packages/ { print $1 }' | sort -u >outside
    same "$(grep -vE '^lib(c|m|z|mvec|pthread|dl|rt|gcc_s)\.so' outside)" ""
}

test_the_repository_installs_by_its_url() {
    check "git+file://$ROOT"
}
