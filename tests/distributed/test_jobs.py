"""Collectives and training in real jobs, however they were started."""

import shutil
import sys
import textwrap

import pytest
from jobs import HERE, LAUNCH, MPIEXEC, assert_all_passed, launch, needs_mpi, run

COLLECTIVES, TRAINING = HERE / "in_ranks/collectives.py", HERE / "in_ranks/training.py"

pytestmark = needs_mpi


@pytest.mark.parametrize("count", [1, 3])
def test_collectives(count):
    assert_all_passed(launch(count, COLLECTIVES), count)


def test_two_ranks_train_as_one_does_on_the_joined_batch():
    assert_all_passed(run(MPIEXEC, "-n", 2, sys.executable, "-m", "umiak", TRAINING), 2)


def test_tensors_on_a_device_go_through_the_host(device, monkeypatch):
    monkeypatch.setenv("UMIAK_DEVICE", device)
    checks = "check_copies", "check_messages", "check_tasks_finish_in_any_order"
    assert_all_passed(launch(2, COLLECTIVES, *checks), 2)
    assert_all_passed(launch(2, TRAINING, "check_parameters_that_some_ranks_leave_unused"), 2)


# Both hosts are network namespaces of this script's own, with a virtual cable between them.
TWO_HOSTS = r"""
set -e
unshare --net --uts --mount sleep 100 &
other=$!
trap 'kill $other' EXIT
while [ "$(cat /proc/$other/comm)" != sleep ]; do sleep 0.01; done
there="nsenter --target $other --net --uts --mount --wd=$PWD"
ip link add cable type veth peer name cable netns $other
start='mount -t sysfs sysfs /sys; hostname $0; ip address add $0/24 dev cable
    ip link set lo up; ip link set cable up'
sh -ec "$start" 10.0.0.1
$there sh -ec "$start" 10.0.0.2
until { ip link; $there ip link; } | grep -c 'state UP' | grep -q 2; do sleep 0.05; done
printf '#!/bin/sh\nshift\nexec %s sh -c "$*"\n' "$there" > remote_shell
chmod +x remote_shell
mpiexec=$1; shift
UCX_TLS=tcp,self FI_PROVIDER=tcp "$mpiexec" -launcher rsh -launcher-exec "$PWD/remote_shell" \
    -hosts 10.0.0.1,10.0.0.2 -n 2 "$@"
awk '/cable:/ { print $2 }' /proc/net/dev
"""


def test_ranks_on_two_hosts(tmp_path):
    isolated = "unshare", "--map-root-user", "--net", "--uts", "--mount"
    if not shutil.which("ip") or run(*isolated, "mount", "-t", "sysfs", "sysfs", "/sys").returncode:
        pytest.skip("network namespaces cannot be made here")
    for script, checks, least_bytes in (
        (COLLECTIVES, ["check_messages"], 4 << 20),
        (TRAINING, [], 0),
    ):
        command = MPIEXEC, sys.executable, "-m", "umiak", script, *checks
        done = run(*isolated, "sh", "-c", TWO_HOSTS, "sh", *command, cwd=tmp_path)
        assert_all_passed(done, 2)
        assert int(done.stdout.split()[-1]) > least_bytes  # it went by the cable


def test_the_launcher_has_paddles_name_and_keeps_logs(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import paddle, sys; print(paddle.distributed.get_rank(), sys.argv[1:])")
    paddles = sys.executable, "-m", "umiak", "-m", "paddle.distributed.launch"
    done = run(*paddles, "--nproc_per_node=2", "--log_dir", tmp_path, script, ":", "--gpus")
    assert done.stdout == "0 [':', '--gpus']\n", done.stderr
    assert (tmp_path / "workerlog.1").read_text() == "1 [':', '--gpus']\n"


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        ("--nproc_per_node=0", "0 ranks"),
        ("--gpus=0,x", "numbers"),
        ("--gpus=99", "among"),
        ("--nnodes=2", "choice"),
    ],
)
def test_the_launcher_refuses_what_it_cannot_do(option, complaint):
    done = run(*LAUNCH, option, "script.py")
    assert (done.returncode, complaint in done.stderr) == (2, True)


def test_spawn_gives_results_or_names_the_rank_that_failed(tmp_path):
    script = """
        import paddle, pytest
        from paddle import distributed

        def work(divisor):
            distributed.init_parallel_env()
            x = paddle.to_tensor(6 // (divisor - distributed.get_rank()))
            distributed.all_reduce(x)
            return x.item()

        if __name__ == "__main__":
            ranks = distributed.spawn(work, (3,), 2, join=False)
            assert ranks.join() and [each.get() for each in ranks.return_queues] == [5, 5]
            with pytest.raises(RuntimeError, match="rank 1 failed with ZeroDivisionError"):
                distributed.spawn(work, (1,), 2)
            print("passed")
    """
    (tmp_path / "script.py").write_text(textwrap.dedent(script))
    assert_all_passed(run(sys.executable, "-m", "umiak", tmp_path / "script.py"), 1)


def test_ranks_that_mpi_did_not_start_are_refused(monkeypatch):
    monkeypatch.setenv("PADDLE_TRAINERS_NUM", "2")
    done = run(sys.executable, "-c", "import umiak; umiak.distributed.init_parallel_env()")
    assert "rank 0 of 2, but MPI has 1" in done.stderr
