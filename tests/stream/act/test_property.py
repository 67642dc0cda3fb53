"""Whatever happens, `ccc act` comes to rest with each post as its last verdict says.

Unlike `tests/stream/together`, it has undated edits, redelivered verdicts and ids that come back.
"""

import random
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, note
from hypothesis import strategies as st

from ccc_core.records.actions import Action
from ccc_core.records.verdicts import Verdict
from ccc_stream.act import authors
from ccc_stream.act.calls import Absent, Refused, Unanswered, Unavailable
from ccc_stream.act.delivery import LATE_SECONDS
from tests.stream.act.rig import Rig
from tests.stream.act.test_reasons import erasure
from tests.stream.console.records import decision, withdrawal

ROUTES = {"rude": "review_post", "vile": "review_thread", "sorry": "allow"}
RECALLS = "reports", "appeals"


class Forum:
    def __init__(self, rig, hold_above, edits_unhide):
        self.rig, self.edits_unhide = rig, edits_unhide
        self.acts = [self.rig.start(hold_above, name) for name in "ab"]
        self.sent, self.rulings, self.late, self.deleted = [], [], [], set()
        self.decisions, self.locks, self.is_erased = {id: [] for id in "pq"}, {}, False
        for id in self.decisions:
            self.decide(id, "rude")

    def send(self, record):
        self.sent.append(record)
        self.rig.publish(record)

    def decide(self, id, text, recall=None):
        last = dict(self.decisions[id][-1]) if self.decisions[id] else {}
        counts = {name: last.get(name, 0) + (name == recall) for name in RECALLS}
        fields = counts | {"text": text, "text_digest": text, "revision": len(self.sent)}
        fields |= {"toxicity": text == "vile", "metadata": {"author": f"author-of-{id}"}}
        route = "review_post" if any(counts.values()) and text == "sorry" else ROUTES[text]
        made = decision(id, route, **fields)
        self.decisions[id].append(made.model_copy(update={"decision_id": f"d{len(self.sent)}"}))
        self.send(self.decisions[id][-1])

    def edit(self, id, text):
        if id == "q" and self.is_erased:
            return
        self.deleted.discard(id)
        self.decide(id, text)
        if self.edits_unhide:
            self.rig.hidden.discard(id)

    def recall(self, id, by):
        if id not in self.deleted:
            self.decide(id, self.decisions[id][-1].text, by)

    def delete(self, with_author):
        self.deleted.add("q")
        self.send(withdrawal("q", len(self.sent)))
        if with_author:
            self.is_erased = True
            self.send(erasure("author-of-q"))

    def judge(self, id, age, says, locks):
        judged = self.decisions[id][max(-1 - age, -len(self.decisions[id]))]
        self.rulings = [*(r for r in self.rulings if r[0] is not judged), (judged, says)]
        self.locks[judged.decision_id] = locks
        self.send(Verdict.on(judged, says).model_copy(update={"lock_thread": locks}))

    def undo(self, age):
        if self.rulings:
            judged, _ = self.rulings.pop(max(-1 - age, -len(self.rulings)))
            self.send(Verdict.on(judged, "retracted"))

    def repeat(self, age):
        self.rig.publish(self.sent[max(-1 - age, -len(self.sent))])

    def fail(self, failure):
        def trouble(action):
            self.late += [(self.rig.clock.passed, action)] * (failure is Unanswered)
            return failure and failure("it fails")

        self.rig.trouble = trouble

    def work(self, act, steps, backwards):
        """It may stop short, with a call in flight or an outcome unpublished."""
        act = self.acts[act]
        act.read(backwards)
        for step in (act.begin_calls, act.end_calls, act.publish)[: steps - 1]:
            step()

    def wait(self, seconds):
        self.rig.clock.passed += seconds
        if any(self.rig.clock.passed - at > LATE_SECONDS / 2 for at, _ in self.late):
            self.land()

    def land(self):
        while self.late:
            self.rig.carry_out(self.late.pop()[1])

    def kill(self, act, loses_file):
        for call in self.acts[act].begin_calls():
            self.late.append((self.rig.clock.passed, Action.model_validate_json(call["record"])))
        if loses_file:
            self.land()  # Only the file knew of them.
        self.acts[act].restart(loses_file)

    def come_to_rest(self):
        self.rig.trouble = lambda _: None
        for round in range(12):
            calls = len(self.rig.calls)
            for act in self.acts:
                act.step()
            self.land()
            self.rig.clock.passed += 200
            if round == 0:
                self.rig.replay()
            elif calls == len(self.rig.calls) and all(a.next_due() is None for a in self.acts):
                return
        raise AssertionError("it does not come to rest")

    def check(self):
        for id, decisions in self.decisions.items():
            name, present = f"author-of-{id}".encode(), decisions[-1]
            self.check_count_and_lock(id)
            if id in self.deleted:
                assert not any(name in act.stored() for act in self.acts)
                continue
            rulings = [(judged.text, says) for judged, says in self.rulings if judged in decisions]
            if says := dict(rulings).get(present.text):
                assert (id in self.rig.hidden) == (says == "toxic")
            elif all(says != "toxic" for _, says in rulings) and all(
                each.text != "vile" for each in decisions
            ):
                assert id not in self.rig.hidden

    def check_count_and_lock(self, id):
        rulings = [(judged, says) for judged, says in self.rulings if judged.comment_id == id]
        stands = "toxic" in {judged.text: says for judged, says in rulings}.values()
        for act in self.acts:
            assert (authors.upheld(act.db, id) or 0) == (
                stands and not (id == "q" and self.is_erased)
            )
        asked = [r for r in self.sent if isinstance(r, Verdict) and r.comment_id == id]
        is_locked = any(each.lock_thread for each in self.rig.taken if each.comment_id == id)
        is_owed = any(self.locks[judged.decision_id] for judged, _ in rulings)
        assert is_owed <= is_locked <= any(each.lock_thread for each in asked)


POSTS, ACTS, EITHER = "pppq", (0, 0, 1), (False, True)
# Each step, how often it comes, and the choices for its arguments.
STEPS = [
    (Forum.edit, 3, [POSTS, [*ROUTES, "rude"]]),
    (Forum.recall, 2, [POSTS, RECALLS]),
    (Forum.delete, 1, [EITHER]),
    (Forum.judge, 3, [POSTS, (0, 0, 0, 1, 2), ("toxic", "harmless"), (False, False, True)]),
    (Forum.undo, 1, [(0, 0, 1)]),
    (Forum.repeat, 1, [range(9)]),
    (Forum.fail, 2, [(None, None, None, Unavailable, Unanswered, Unanswered, Refused, Absent)]),
    (Forum.work, 8, [ACTS, (1, 2, 3, 4, 4, 4), EITHER]),
    (Forum.wait, 1, [(1, 60)]),
    (Forum.kill, 1, [ACTS, EITHER]),
]


@given(st.integers(0, 2**32))
def test_at_rest_each_post_is_as_its_last_verdict_on_its_present_text_says(seed):
    """Hypothesis's own choice of steps seldom reaches the long histories that matter here."""
    chance = random.Random(seed)
    with TemporaryDirectory() as folder, closing(Rig(Path(folder))) as rig:
        forum = Forum(rig, chance.choice([None, 0.9]), chance.random() < 0.7)
        weights = [weight for _, weight, _ in STEPS]
        for step, _, choices in chance.choices(STEPS, weights, k=chance.randint(8, 40)):
            arguments = [chance.choice(each) for each in choices]
            note(f"{step.__name__}{arguments}")
            step(forum, *arguments)
        forum.come_to_rest()
        forum.check()
