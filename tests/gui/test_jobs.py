import threading

from twovox.dsp import TwovoxError


def test_work_runs_on_a_worker_and_its_result_arrives_on_the_gui_thread(jobs, qtbot):
    seen = []
    jobs.start(
        "a",
        lambda _: threading.current_thread(),
        lambda worker: seen.extend([worker, threading.current_thread()]),
    )
    qtbot.waitUntil(lambda: jobs.idle)
    assert seen[0] is not threading.main_thread() and seen[1] is threading.main_thread()


def test_a_newer_request_stops_the_older_and_silences_it(jobs, qtbot):
    began, results = threading.Event(), []

    def endless(progress):
        began.set()
        while True:
            progress(0.5)

    jobs.start("a", endless, results.append)
    began.wait()
    jobs.start("a", lambda _: "new", results.append)
    qtbot.waitUntil(lambda: jobs.idle)
    assert results == ["new"]


def test_a_result_already_on_its_way_is_dropped_by_cancel(jobs, qtbot):
    results = []
    jobs.queue("other", lambda _: None, lambda _: None)
    jobs.stream("a", lambda _: iter(range(3)), lambda n: (results.append(n), jobs.cancel("a")))
    qtbot.waitUntil(lambda: jobs.idle)
    qtbot.wait(20)
    assert results == [0]


def test_refresh_delivers_the_running_request_and_then_only_the_newest(jobs, qtbot):
    results = []
    for number in range(5):
        jobs.refresh("a", lambda number=number: number, results.append)
    qtbot.waitUntil(lambda: jobs.idle)
    assert results == [0, 4]


def test_queued_saves_all_run_in_order_even_when_the_window_closes(jobs):
    gate, saved = threading.Event(), []
    jobs.queue("save", lambda _: gate.wait(), saved.append)
    for number in range(3):
        jobs.queue("save", lambda _, number=number: saved.append(number), saved.append)
    threading.Timer(0.05, gate.set).start()
    jobs.shutdown()
    assert saved == [0, 1, 2]


def test_errors_arrive_in_plain_words(jobs, qtbot, tmp_path):
    def refuse(_):
        raise TwovoxError("Choose another file.")

    told = []
    jobs.failed.connect(told.append)
    for work in (refuse, lambda _: (tmp_path / "gone").read_text(), lambda _: 1 / 0):
        jobs.start("a", work, told.append)
        qtbot.waitUntil(lambda: jobs.idle)
    assert told[:2] == ["Choose another file.", f"No such file or directory: {tmp_path / 'gone'}"]
    assert "unexpected" in told[2] and "Traceback" not in told[2]


def test_a_result_that_cannot_be_taken_in_ends_its_job(jobs, qtbot):
    seen = []

    def store(number):
        seen.append(number)
        raise OSError(28, "No space left on device")

    jobs.stream("a", lambda _: iter(range(3)), store, failed=seen.append, ended=seen.clear)
    qtbot.waitUntil(lambda: jobs.idle)
    qtbot.wait(20)
    assert seen == [0, "No space left on device."]
