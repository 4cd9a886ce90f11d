"""A limit on the process's own control group, in stand-in files, is kept."""

import os
import subprocess
import sys

import pytest

LIMIT = 600 << 20
VERSIONS = {
    "1": ("4:memory:/jobs/7/step\n0::/\n", "memory/jobs/7/memory.limit_in_bytes"),
    "2": ("0::/jobs/7/step\n", "jobs/7/memory.max"),
}
SCRIPT = """
import basketry as bk

try:
    {call}
except MemoryError:
    print(len(bk.frequent_itemsets([range(16)], min_count=1)))
    # `getrusage` would count the peak of the process that started this one.
    print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has control groups")
@pytest.mark.parametrize(
    ("version", "call"),
    [
        ("1", "bk.frequent_itemsets([range(23)], min_count=1)"),
        ("2", "bk.association_rules([range(19)], min_count=1)"),
        ("2", "held = [bk.frequent_itemsets([range(18)], min_count=1) for _ in range(60)]"),
    ],
)
def test_a_limit_on_an_ancestor_group_is_not_passed(tmp_path, version, call):
    memberships, limit_file = VERSIONS[version]
    for name, text in {
        "proc/self/cgroup": memberships,
        f"sys/fs/cgroup/{limit_file}": LIMIT,
    }.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(str(text))

    printed = subprocess.check_output(
        [sys.executable, "-c", SCRIPT.format(call=call)],
        env=os.environ | {"BASKETRY_CGROUP_ROOT": str(tmp_path)},
    )

    found_afterwards, peak = map(int, printed.split())
    assert found_afterwards == 2**16 - 1
    assert peak < LIMIT
