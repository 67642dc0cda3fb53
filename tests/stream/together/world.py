"""Two sites with their users and moderators, and all that can befall the programs between them."""

import json
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from unittest import mock

from ccc_core.model.stance import Stance
from ccc_core.records import decisions
from ccc_core.records import verdicts as verdict_records
from ccc_core.records.actions import Action
from ccc_core.routing.policy import Policy
from ccc_stream.act.calls import Unanswered
from ccc_stream.act.delivery import LATE_SECONDS
from ccc_stream.console.store import items, queue, recalls, verdicts
from ccc_stream.console.store.assignments import NO_GROUNDS, Handout
from tests.stream.together.model import Post
from tests.stream.together.programs import (
    INPUT,
    NAMES,
    OWN_SITE,
    Act,
    Console,
    Rig,
    Worker,
    forum_id,
)
from tests.stream.together.topics import Topics
from tests.support.scorers import ThreadScorer

SITES = OWN_SITE, "other.example"
CROWDS = Policy(pile_on_authors=2, pile_on_threshold=0.5)
COMPACTED = [*NAMES.routing, NAMES.topic("sample")]


class CrowdScorer(ThreadScorer):
    """A toxic reply is aimed at its parent's author, so two of them make a pile-on."""

    def read(self, text, parent=None):
        reading = super().read(text, parent)._replace(stance=Stance(1, 1, 0, 0))
        worst = {"in_context": reading.scores.highest} if parent else {}
        return reading._replace(scores=reading.scores.model_copy(update=worst))


class World:
    def __init__(self, folder, chance, holds=False, acts=1):
        self.chance, self.holds, self._stack = chance, holds, ExitStack()
        self.rig = self._stack.enter_context(closing(Rig(folder)))
        self.rig.clock.set_by = 3600  # Ahead of the real time, from which holding counts.
        self.topics = self.rig.topics = Topics(chance, self._tick)
        for module in (decisions, verdict_records):
            clock = mock.Mock(now=lambda _: self._now())
            self._stack.enter_context(mock.patch.object(module, "datetime", clock))
        self.worker, self.console = (
            Worker(self.topics, CrowdScorer(), CROWDS),
            Console(self.topics, folder / "c.sqlite3"),
        )
        hold_above = 0.85 if holds else None
        self.acts = [Act(self.rig, folder / f"{n}.sqlite3", hold_above) for n in range(acts)]
        for program in (self.console, *self.acts):
            self._stack.callback(program.stop)
        self.posts, self._events, self._written, self._shown, self._late = [], [], {}, {}, []
        self.reasons, self.erased_reasons = [], set()

    def close(self):
        self._stack.close()

    def live(self):
        return [each for each in self.posts if not each.gone_by]

    def stores(self):
        """The bytes of each file, of the workers' disks, and of what the changelog restores."""
        stores = {path.name: path.read_bytes() for path in self.rig.folder.iterdir()}
        for name, disks in (("cache", self.worker.disks), ("changelog", self.worker.restored())):
            stores[name] = b"".join(value for disk in disks.values() for value in disk.values())
        return stores

    def write(self, site, author, words, parent, link="parent_id"):
        """`link` says what its event gives of the parent."""
        site = parent.site if parent else site
        number = 1 + sum(each.site == site for each in self.posts)
        post = Post(site, number, parent.thread if parent else f"t{number}", author, parent)
        self.posts.append(post)
        post.write(words)
        links = {"parent_id": parent.number, "parent_text": parent.text} if parent else {}
        self._publish_text(post, "create", **{k: v for k, v in links.items() if k in link})
        return post

    def edit(self, post, words, unhides):
        before = post.text
        post.write(words)
        if unhides and post.text != before:
            self.rig.hidden.discard(post.id)
        self._publish_text(post, "edit")

    def report(self, post, reporter):
        post.is_reported = True
        self.reasons.append((reason := f"gripe{len(self.reasons)}x", post, reporter))
        said = {"reporter": reporter, "reason": reason}
        self._publish(post, "report", id=post.number, metadata=said)

    def erase_reporter(self, post):
        for reason, about, reporter in self.reasons:
            if reporter and about.site == post.site:
                self.erased_reasons.add(reason)
        self._publish(post, "erase_author", author="reader")

    def appeal(self, post):
        post.is_appealed, post.appeals = True, post.appeals + 1
        self._publish(post, "appeal", id=post.number, metadata={"reason": f"Unfair to {post.mark}"})

    def request(self, post):
        """Of the two sites, only the other's ids have it in front."""
        with self.console.db as db:
            prefix = "" if post.site == OWN_SITE else f"{post.site}/"
            recalls.ask(db, f"{prefix}{post.number}", "lead")
        self.console.send_recalls()

    def delete(self, post):
        post.gone_by = "delete"
        self._publish(post, "delete", id=post.number)

    def erase(self, post, action):
        by = "author" if action == "erase_author" else "thread"
        for each in self.posts:
            if (each.site, getattr(each, by)) == (post.site, getattr(post, by)):
                each.gone_by = action if by == "author" else each.gone_by or action
        for reply, at in self._written.items():
            # An author's erasure has a partition of its own, and may overtake a reply.
            if at.offset >= self.worker.offsets.get((INPUT, at.partition), 0):
                reply.agrees_with_hate &= not (reply.parent and reply.parent.gone_by == action)
        self._publish(post, action, author=post.author)

    def repeat(self, age):
        self.topics.append(INPUT, *self._events[max(-1 - age, -len(self._events))])

    def route(self, share, commits):
        self.worker.rekey(share)
        self.worker.route(share)
        if commits:
            self.worker.commit()

    def crash(self, steps, loses_disk):
        self.worker.rekey()
        self.worker.crash(steps, loses_disk)

    def compact(self):
        self.topics.compact(COMPACTED)

    def sync_console(self, share):
        for verdict in self.console.publish():
            post, text = self._shown[verdict.decision_id]
            assert forum_id(verdict) == post.id
            post.judge(verdict.decision_id, text, verdict.verdict)
        self.console.read(share)

    def judge(self, person, answer):
        desk = self.console.desk(person)
        with desk.db:
            held = desk.in_hand()
            if not isinstance(held, Handout) or held.obstacle:
                desk.take_next(queue.Filter(), "newest", two_step=False)
            if isinstance(held := desk.in_hand(), Handout):
                (post,) = (each for each in self.posts if each.mark in held.decision.text)
                self._shown[held.decision.decision_id] = post, held.decision.text
                desk.answer(held, answer)
                post.is_appealed &= held.decision.appeals < post.appeals

    def undo(self, person):
        desk = self.console.desk(person)
        with desk.db:
            if act := desk.last_act():
                desk.undo(act)

    def overrule(self, answer):
        with self.console.db as db:
            judged = db.execute("SELECT comment_id FROM verdicts JOIN items USING (comment_id)")
            if ids := sorted(each for (each,) in judged):
                last = verdicts.last_on_post(db, self.chance.choice(ids))
                if decision := items.find(db, last.decision_id):
                    self.console.desk("lead").judge(decision, answer, NO_GROUNDS)

    def restart_console(self, loses_file):
        self.console.restart(loses_file)

    def act(self, share, steps):
        """It may stop short, with a call in flight or an outcome unpublished."""
        act = self.chance.choice(self.acts)
        act.read(share)
        for step in (act.begin_calls, act.end_calls, act.publish)[:steps]:
            step()

    def kill_act(self, loses_file):
        act = self.chance.choice(self.acts)
        for call in act.begin_calls():
            self._late.append((self.rig.clock.passed, Action.model_validate_json(call["record"])))
        if loses_file:
            self._land()  # Only the file knew of them.
        act.restart(loses_file)

    def fail(self, failure):
        def trouble(action):
            self._late += [(self.rig.clock.passed, action)] * (failure is Unanswered)
            return failure and failure("it fails")

        self.rig.trouble = trouble

    def wait(self, seconds):
        self.rig.clock.passed += seconds
        if any(self.rig.clock.passed - at > LATE_SECONDS / 2 for at, _ in self._late):
            self._land()

    def flow(self):
        self.route(1, commits=True)
        self.sync_console(1)
        self.act(1, 3)

    def come_to_rest(self):
        self.fail(None)
        self.worker.rekey()
        while self.worker.route():
            pass
        self.sync_console(1)
        for round in range(12):
            calls = len(self.rig.calls)
            for act in self.acts:
                act.step(1)
            self._land()
            self.rig.clock.passed += 200
            if round == 0:
                self._replay_refused()
            elif calls == len(self.rig.calls) and all(a.next_due() is None for a in self.acts):
                return self.sync_console(1)
        raise AssertionError("it does not come to rest")

    def _replay_refused(self):
        for each in self.topics.unread([NAMES.actions], {}):
            again = each.value.replace(b'"outcome":"refused"', b'"outcome":"replay"')
            if again != each.value:
                self.topics.append(NAMES.actions, each.key, again)

    def _land(self):
        while self._late:
            self.rig.carry_out(self._late.pop()[1])

    def _publish_text(self, post, action, **links):
        fields = {"id": post.number, "text": post.text, **links}
        fields["metadata"] = {"author": post.author, "native_id": post.number}
        self._written[post] = self._publish(post, action, **fields)

    def _publish(self, post, action, **fields):
        time = "updated_at" if action == "edit" else "created_at"
        fields |= {"action": action, "id_scope": post.site, time: self._now().isoformat()}
        key = post.author if action == "erase_author" else post.thread
        self._events.append(
            (key.encode(), json.dumps(fields | {"thread_id": post.thread}).encode())
        )
        return self.topics.append(INPUT, *self._events[-1])

    def _tick(self):
        self.rig.clock.passed += 0.002
        return self.rig.clock.time()

    def _now(self):
        return datetime.fromtimestamp(self._tick(), UTC)
