import os
import sys
from unittest.mock import Mock, call

import pytest

from seldcore.errors import Cancelled, InputError
from seldcore.parallel import Workers, map_files, wait_for_parent_to_end


def make_work():
    """A closure, which travels by value to workers that cannot import this file."""

    def work(name):
        if name == "crash":
            os._exit(1)
        if name == "bad":
            raise InputError("bad is not audio.")
        return 1 / len(name), os.getpid(), os.environ.get("OPENBLAS_NUM_THREADS")

    return work


def test_bad_files_and_crashes_are_reported_and_the_rest_go_on():
    names, shares = ["a", "bad", "crash", "", "bb", "cccc"], []
    outcomes = list(map_files(make_work(), names, jobs=2, progress=shares.append))
    assert [outcome.item for outcome in outcomes] == names
    assert [o.value and o.value[0] for o in outcomes] == [1, None, None, None, 0.5, 0.25]
    assert outcomes[1].error == "bad is not audio."
    assert "crash lost its worker" in outcomes[2].error
    assert "ZeroDivisionError" in outcomes[3].error
    assert outcomes[0].value[1] != os.getpid() and outcomes[0].value[2] == "1"
    assert shares == sorted(shares) and shares[-1] == 1


def test_one_file_or_one_job_starts_no_process():
    for names, jobs in ((["a"], None), (["a"], 8), (["a", "b"], 1)):
        assert {o.value[1] for o in map_files(make_work(), names, jobs)} == {os.getpid()}


def test_pinned_work_returns_to_its_worker_and_can_be_cancelled():
    def cancel(done):
        raise Cancelled

    with Workers(2) as workers:
        first, again = (
            [o.value[1] for o in workers.map(make_work(), "abcd", pinned=True)] for _ in range(2)
        )
        assert first == again and first[0] == first[2] != first[1]
        with pytest.raises(Cancelled):
            list(workers.map(make_work(), "abcd", cancel))


def test_no_jobs_and_a_malformed_address_are_refused():
    with pytest.raises(InputError, match="jobs cannot be 0"):
        Workers(0)
    with pytest.raises(InputError, match="No dask scheduler"):
        Workers(scheduler="no-such-protocol://")


@pytest.mark.parametrize("gone", [False, True])
def test_on_windows_a_worker_waits_on_its_parents_handle(monkeypatch, gone):
    windows = Mock(SYNCHRONIZE=0x100000, INFINITE=2**32 - 1)
    windows.OpenProcess.side_effect = OSError(87, "No such process") if gone else ["handle"]
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "_winapi", windows)
        patch.setattr(sys, "platform", "win32")
        wait_for_parent_to_end(os.getppid())  # which, as on Windows, goes on giving the same id
    windows.OpenProcess.assert_called_once_with(0x100000, False, os.getppid())
    assert windows.WaitForSingleObject.mock_calls == ([] if gone else [call("handle", 2**32 - 1)])
