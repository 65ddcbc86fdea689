#include "base/file.h"
#include "base/quota.h"
#include "tests/unit/unit.h"

static void put(const char *path, const char *text)
{
    struct output output;
    assert_ok(output_open(&output, path, ACCESS_USUAL));
    fputs(text, output.stream);
    assert_ok(output_close_unsynced(&output, VL_OK));
}

TEST(version_2_takes_the_tightest_ancestor)
{
    put("two/proc/self/cgroup", "0::/pods/pod:1/task\n");
    put("two/sys/fs/cgroup/pods/pod:1/task/cpu.max", "max 100000\n");
    assert_int_equal(quota_cores("two"), INT_MAX);
    put("two/sys/fs/cgroup/pods/pod:1/cpu.max", "800000 100000\n");
    assert_int_equal(quota_cores("two"), 8);
    put("two/sys/fs/cgroup/pods/cpu.max", "125000 50000\n");
    assert_int_equal(quota_cores("two"), 3);
    put("two/sys/fs/cgroup/cpu.max", "10000 100000\n");
    assert_int_equal(quota_cores("two"), 1);
}

TEST(version_1_is_found_where_the_group_is_hidden)
{
    put("one/proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/\n");
    put("one/sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "100000\n");
    put("one/sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
    put("one/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    put("one/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(quota_cores("one"), INT_MAX);
    put("one/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
    assert_int_equal(quota_cores("one"), 4);
}

TEST(nonsense_is_no_quota)
{
    assert_int_equal(quota_cores("nowhere"), INT_MAX);
    put("odd/proc/self/cgroup", "\nwords\n1:\n0::/\n");
    put("odd/sys/fs/cgroup/cpu.max", "100000\n");
    assert_int_equal(quota_cores("odd"), INT_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_takes_the_tightest_ancestor),
        cmocka_unit_test(version_1_is_found_where_the_group_is_hidden),
        cmocka_unit_test(nonsense_is_no_quota),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
