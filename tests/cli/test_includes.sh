# plant FILE HEADER
plant() {
    mkdir -p "${1%/*}"
    echo "#include $2" >>"$1"
}

lint() {
    local files
    mapfile -t files < <(find -- */ -name '*.[ch]')
    "$ROOT/tests/checks/includes" "${files[@]}"
}

# refused FILE HEADER TEXT
refused() {
    plant "$1" "$2"
    exits 1 "$1:1: $3" lint
    rm "$1"
}

test_includes_that_point_down_pass() {
    plant audit/run/a.c '"audit/tasks/b.h"'
    plant audit/run/a.c '"train/loss.h"'
    plant train/loss.c '"corpus/read/corpus.h"'
    plant base/file.c '"voxleak.h"'
    plant base/file.c '<sys/stat.h>'
    plant models/new/a.c '"models/model.h"'
    plant tests/unit/a.c '"tools/cli.h"'
    lint
}

test_an_include_that_points_up_or_across_fails() {
    refused base/a.c '"nn/matrix.h"' 'base/ may not include nn/matrix.h'
    refused base/a.c '<nn/matrix.h>' 'base/ may not include'
    refused metrics/a.h '"models/model.h"' 'metrics/ may not include'
    refused corpus/extract/a.c '"train/loss.h"' 'corpus/extract/ may not include'
    refused train/a.c '"audit/run/audit.h"' 'train/ may not include'
    refused audit/tasks/a.c '"audit/run/audit.h"' 'audit/tasks/ may not include'
    refused corpus/read/deep/a.c '"corpus/extract/cache.h"' 'corpus/read/ may not include'
    refused nn/a.c '"../models/model.h"' 'name ../models/model.h from the top'
    refused new/a.c '"base/file.h"' 'new/ has no place'
}

test_a_circle_between_folders_fails() {
    plant audit/attack/a.c '"audit/eval/b.h"'
    lint
    plant audit/eval/c.c '"audit/attack/d.h"'
    exits 1 audit/attack lint
    holds stderr loop
}

test_make_lint_fails_on_a_planted_include() {
    mkdir -p tests/checks
    cp "$ROOT/tests/checks/includes" tests/checks
    plant base/a.c '"tools/cli.h"'
    exits 2 'base/a.c:1: base/ may not include' env -u MAKEFLAGS make -s \
        -f "$ROOT/tests/checks/checks.mk" lint FILES=base/a.c CLANG_FORMAT=true
}
