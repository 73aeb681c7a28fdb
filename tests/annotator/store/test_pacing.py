from treecreeper.annotator.store import pacing


def test_bulk_work_takes_small_steps_and_rests_only_after_a_slow_edit(db, monkeypatch):
    rests = []
    monkeypatch.setattr(pacing.time, "sleep", rests.append)
    for threshold, sizes, rested in ((1000, [16, 4], 0), (-1, [2] * 10, 10)):
        monkeypatch.setattr(pacing, "_SLOW_SECONDS", threshold)
        with pacing.watching_an_edit(db):
            pass
        assert ([*map(len, pacing.chunks(db, range(20), 16))], len(rests)) == (sizes, rested)


def test_edits_that_are_stuck_hold_up_no_other_and_give_their_turns_back(monkeypatch):
    monkeypatch.setattr(pacing, "_LONGEST_QUEUE_SECONDS", 0)
    with pacing.in_turn(), pacing.in_turn(), pacing.in_turn():
        assert not pacing._turns.acquire(blocking=False)
    assert [pacing._turns.acquire(blocking=False) for _ in range(3)] == [True, True, False]
    pacing._turns.release(2)
