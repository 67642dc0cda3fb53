"""An outage that the console has to get through, whether the broker comes back empty or not."""

from contextlib import closing

from tests.stream.console.records import decision
from tests.stream.console.running import depth, published, send, start
from tests.support import eventually
from tests.support.forum import Forum


def start_in_an_outage(broker, folder, visit):
    with closing(Forum(broker.address, folder)) as forum:
        with broker.up():
            console = start(forum)
            send(forum, decision("judged", toxicity=0.9), decision("edited", revision=50))
            eventually(lambda: depth(console) == 2)
        console.kill()
        console = start(forum, state_dir=console.settings["state_dir"])
        assert "starting without the broker: cannot reach" in console.log
        moderator = visit(console.port).open()
        moderator.press("r", "t")
        eventually(lambda: "until it is back: 1 so far" in moderator.open().page.text)

        with broker.up():
            eventually(lambda: "until it is back" not in moderator.open().page.text)
            # Revisions begin again on an empty broker.
            revision = 51 if broker.keeps_data else 0
            send(forum, decision("edited", revision=revision, text="new words"))
            eventually(lambda: "new words" in moderator.open().page.text)
            assert [v.comment_id for v in eventually(lambda: published(forum))] == ["judged"]

            newer = {"schema_version": 2, "comment_id": "newer"}
            forum.publish([newer], key="comment_id", topic=forum.names.topic("allow"))
            assert console.process.wait(60) == 1
            assert console.log.endswith("has schema version 2; upgrade the console\n")
