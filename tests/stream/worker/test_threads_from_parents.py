from tests.support.sources import samples


def status(number, parent=None, **more):
    return samples("mastodon")[1] | {"id": str(number), "in_reply_to_id": parent} | more


def test_replies_find_their_parents_across_partitions_and_a_restart(forum):
    tops = [str(number) for number in range(100, 900, 100)]
    first = forum.worker(format="mastodon", review_budget=1)
    forum.publish([status(top) for top in tops], key="id")
    forum.publish([status(f"{top}2", f"{top}1") for top in tops], key="id")
    forum.settle()
    assert forum.standing()["1002"].context.status == "missing"
    assert first.partitions > 1
    first.stop()

    forum.worker(format="mastodon", review_budget=1)  # With an empty folder.
    forum.publish([status(f"{top}1", top) for top in tops], key="id")
    edit = status("1002", "1001", content="Changed", edited_at="2026-12-01T11:00:00Z")
    forum.publish([edit], key="id")
    gone = {"action": "delete", "id": "2002"}
    forum.publish([gone], key="id", headers={"ccc-parsed": "1"})
    forum.settle()

    standing = forum.standing()
    assert standing["1002"].text.startswith("Changed")
    assert "2002" not in standing
    for top in {*tops} - {"200"}:
        reply = standing[f"{top}2"]
        assert (reply.thread_id, reply.context.status) == (top, "found")
