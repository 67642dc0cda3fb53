"""Whatever a team does, each figure that the console gives is what a plain count gives."""

import html
import random
import re
import time
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from statistics import mean
from tempfile import TemporaryDirectory
from unittest import mock

from hypothesis import given, note
from hypothesis import strategies as st

from ccc_core.records import decisions
from ccc_core.records import verdicts as verdict_records
from ccc_core.records.decisions import REASONS_IN_WORDS
from ccc_core.rollout.intervals import wilson
from ccc_stream.console.store import present, queue, verdicts
from ccc_stream.console.store.assignments import Assignments, Grounds, Handout
from ccc_stream.console.web.wording import ROUTES_IN_WORDS, duration
from tests.stream.console.conftest import running
from tests.stream.console.records import decision, edited_and_allowed, withdrawal
from tests.support.effort import examples

DAY, WEIGHT, PERIOD = 86_400, 20, 30
PEOPLE, AUTHORS, COMMUNITIES = ("ann", "bob"), ("cy", "di"), ("cats", "dogs")
ANSWERS = "toxic", "harmless"


@dataclass
class Post:
    id: str
    author: str
    community: str
    is_in_sample: bool
    text: str = ""
    route: str = "allow"
    appeals: int = 0
    was_drawn: bool = False


@dataclass(eq=False)
class Given:
    id: str
    post: Post
    on: decisions.Decision
    who: str
    is_toxic: bool
    alone: str | None
    at: float
    flagged_at: float


class Team:
    """It keeps a list of the verdicts that were not undone, and nothing that is added up."""

    def __init__(self, console, chance):
        self.console, self.chance, self.now = console, chance, time.time()
        self.posts, self.given, self.backlogs, self._revisions = [], [], {}, count(1)
        self.decided = []

    def write(self):
        choose = self.chance.choice
        post = Post(
            f"p{len(self.posts)}", choose(AUTHORS), choose(COMMUNITIES), choose((True, False))
        )
        self.posts.append(post)
        self.edit(post)

    def edit(self, post=None):
        post = post or self.chance.choice(self.posts)
        post.text = f"text {next(self._revisions)}"
        post.route = self.chance.choice(("review_thread", "review_post", "allow", "allow"))
        self._decide(post)

    def appeal(self):
        if self.given:
            post = self.chance.choice(self.given).post
            post.appeals, post.route = post.appeals + 1, "review_thread"
            self._decide(post)

    def review(self):
        desk, answer = self._desk(), self.chance.choice(ANSWERS)
        desk.take_next(queue.Filter(), "oldest", two_step=self.chance.random() < 0.7)
        if isinstance(held := desk.in_hand(), Handout):
            if held.step == "alone":
                desk.answer(held, self.chance.choice(ANSWERS))
            desk.answer(held := desk.in_hand(), answer)
            self._note(desk, desk.last_act().verdict_id, held.decision, answer, held.alone)

    def overrule(self):
        desk, answer = self._desk(), self.chance.choice(ANSWERS)
        if matter := present.matter(desk.db, self.chance.choice(self.posts).id):
            verdict_id = desk.judge(matter.decision, answer, Grounds())
            self._note(desk, verdict_id, matter.decision, answer, None)

    def undo(self):
        desk = self._desk()
        if (act := desk.last_act()) and desk.undo(act) != "overruled":
            self.given = [each for each in self.given if each.id != act.verdict_id]
        desk.let_go()

    def wait(self):
        self.now += self.chance.choice((60, 3000, DAY / 2))

    def echo(self):
        self.console.hear(*self.console.outbox(), topic="ccc.verdicts")

    def note_backlog(self):
        self.backlogs[self.now // DAY] = [each for each in self.posts if self.waits(each)]

    def waits(self, post):
        known = (
            each.on.text == post.text and each.on.appeals == post.appeals for each in self.given
        )
        return post.route != "allow" and not any(known)

    def flagged_at(self, post):
        """The first flag since it was last judged or allowed."""
        own = [(at, route) for each, at, route in self.decided if each is post]
        ends = [at for at, route in own if route == "allow"]
        ends += [each.at for each in self.given if each.post is post]
        return min((at for at, _ in own if at > max(ends, default=0)), default=own[-1][0])

    def on_its_text(self, given):
        return [each for each in self.given if each.on.text == given.on.text]

    def _decide(self, post):
        revision, is_drawn = next(self._revisions), post.route == "allow" and post.is_in_sample
        about = {"metadata": {"author": post.author}, "community": post.community}
        about |= {"appeals": post.appeals, "revision": revision, "thread_id": post.id}
        records = [withdrawal(post.id, revision, "superseded")]
        if post.route == "allow":
            records += edited_and_allowed(post.id, post.text, **about)
        if post.route != "allow" or is_drawn:
            weight = WEIGHT if is_drawn else None
            records.append(
                decision(post.id, post.route, text=post.text, sample_weight=weight, **about)
            )
        post.was_drawn |= is_drawn
        self.decided.append((post, self.now, post.route))
        self.console.hear(*records)

    def _desk(self):
        name = self.chance.choice(PEOPLE)
        return Assignments(self.console.db, verdicts.person_named(name), name)

    def _note(self, desk, verdict_id, on, answer, alone):
        (post,) = (each for each in self.posts if each.id == on.comment_id)
        times = self.now, self.flagged_at(post)
        self.given.append(
            Given(verdict_id, post, on, desk.moderator, answer == "toxic", alone, *times)
        )


def share(part, whole):
    return f"{part} ({part / whole:.0%})" if whole else "–"


def groups(given, key):
    return {name: [each for each in given if key(each) == name] for name in map(key, given)}


def tables(page):
    def cells(row):
        found = re.findall(r"<td.*?</td>", row, re.DOTALL)
        return tuple(" ".join(html.unescape(re.sub(r"<[^>]*>", "", c)).split()) for c in found)

    bodies = re.findall(r"<tbody>(.*?)</tbody>", page.source, re.DOTALL)
    return [sorted(map(cells, re.findall(r"<tr>.*?</tr>", each, re.DOTALL))) for each in bodies]


def plain_tables(team, given):
    def is_first(each):
        return team.on_its_text(each)[0] is each

    def upheld(each):
        return team.on_its_text(each)[-1].is_toxic

    def reason(each):
        first = "Random sample" if each.on.sample_weight else REASONS_IN_WORDS[each.on.reason]
        return first if is_first(each) else "Appeals and other second looks"

    def of_moderator(some):
        days, waits = {each.at // DAY for each in some}, waiting_times(team, some)
        yield from (len(some), f"{len(some) / len(days):.0f}")
        yield share(sum(each.is_toxic for each in some), len(some))
        yield sum(each.is_toxic != upheld(each) for each in some)
        yield duration(mean(waits)) if waits else "–"

    def of_route(some):
        twice = Counter((each.alone, each.is_toxic) for each in some if each.alone)
        changes = twice["toxic", False], twice["harmless", True]
        yield from (len(some), share(sum(each.is_toxic for each in some), len(some)))
        yield from (twice.total(), share(sum(changes), twice.total()), *changes)

    by_route = groups(given, lambda each: ROUTES_IN_WORDS[each.on.route])
    found = [
        [(n, len(s), share(sum(map(upheld, s)), len(s))) for n, s in groups(given, reason).items()],
        [(n, *of_moderator(s)) for n, s in groups(given, lambda each: each.who).items()],
        [("first", name, *of_route(some)) for name, some in by_route.items()],
    ]
    return [sorted(tuple(map(str, row)) for row in rows) for rows in found if rows]


def waiting_times(team, given):
    flags = (e for e in given if team.on_its_text(e)[0] is e and not e.on.sample_weight)
    return [round(each.at - each.flagged_at) for each in flags]


def check_statistics(team, reader, community, moderator):
    page = reader.open(f"/stats?days={PERIOD}&community={community}&moderator={moderator}").page
    posts = [each for each in team.posts if community in ("", each.community)]
    given = [each for each in team.given if each.post in posts and moderator in ("", each.who)]
    assert tables(page) == plain_tables(team, given)

    today, waits = team.now // DAY, waiting_times(team, given)
    waiting = [each for each in posts if team.waits(each)]
    oldest = duration(team.now - min(map(team.flagged_at, waiting))) if waiting else "–"
    days = today - min((each.at // DAY for each in team.given), default=today) + 1
    assert f"Backlog {len(waiting)} flagged posts wait now Oldest item {oldest} since" in page.text
    assert f"Pace {round(len(given) / days, 1)} verdicts" in page.text
    assert f"and {len(given)} in all" in page.text
    if waits:
        quick = mean(each <= 3600 for each in waits)
        assert f"verdict {duration(mean(waits))} on average, and {quick:.0%} within" in page.text

    calendar = [today - n for n in reversed(range(PERIOD))]
    by_day = [sum(each.at // DAY == day for each in given) for day in calendar]
    backlogs = [sum(each in posts for each in team.backlogs.get(day, ())) for day in calendar]
    charts = re.findall(r"day by day: ([-\d, ]+)", page.source)
    assert charts == [", ".join(map(str, each)) for each in (by_day, backlogs)]

    samples = groups([each for each in team.given if each.on.sample_weight], lambda e: e.post.id)
    rated = [
        team.on_its_text(first)[-1].is_toxic for first, *_ in samples.values() if first in given
    ]
    assert ("missed about" in page.text) == bool(rated)
    if rated:
        drawn = WEIGHT * sum(p.was_drawn and (p.route == "allow" or p.id in samples) for p in posts)
        low, high = (drawn * each for each in wilson(mean(rated), len(rated)))
        said = re.search(
            r"about (\d+) toxic .*? (\d+) .*? (\d+) rated .*? is (\d+) to (\d+)", page.text
        )
        counted = drawn * mean(rated), drawn, len(rated), low, high
        assert all(abs(int(a) - b) < 0.501 for a, b in zip(said.groups(), counted, strict=True))


def check_authors(team, reader):
    last = {each.post.id: "toxic" if each.is_toxic else "harmless" for each in team.given}
    for author in AUTHORS:
        page = reader.open(f"/author?name={author}").page
        posts = [each for each in team.posts if each.author == author]
        states = {p.id: "waiting" if team.waits(p) else last.get(p.id, "allowed") for p in posts}
        rows = re.findall(r'class="facts">\s*<span class="tag (\w+)', page.source)
        assert dict(zip(page.posts, rows, strict=True)) == states
        counts = (
            "{toxic} judged toxic, {harmless} judged harmless, {waiting} waiting, {allowed} allowed"
        )
        assert f" {counts.format_map(Counter(states.values()))}" in page.text


def check_exports(team, reader):
    def rows(path, *columns):
        return sorted(
            tuple(map(row.get, ("id", "text", "weight", *columns))) for row in reader.export(path)
        )

    def plain(given, *cells):
        last = {each.post.id: each for each in given}.values()
        return sorted(
            (e.post.id, e.on.text, str(e.on.sample_weight or 1.0), *(cell(e) for cell in cells))
            for e in last
        )

    assert rows("/verdicts.csv", "toxicity") == plain(team.given, lambda e: f"{e.is_toxic:d}")
    assert rows("/export.csv", "tox_codes_oc", "tox_codes_ic") == plain(
        [each for each in team.given if each.alone],
        lambda each: f"[{each.alone == 'toxic':d}]",
        lambda each: f"[{each.is_toxic:d}]",
    )


STEPS = {Team.write: 4, Team.edit: 3, Team.appeal: 2, Team.review: 8, Team.overrule: 2}
STEPS |= {Team.undo: 3, Team.wait: 4, Team.echo: 1}


def live_through(console, chance):
    console.db.execute("PRAGMA synchronous = OFF")
    team = Team(console, chance)
    team.now -= team.now % DAY
    clock = mock.Mock(now=lambda _: datetime.fromtimestamp(team.now, UTC))
    with (
        mock.patch("time.time", lambda: team.now),
        mock.patch.object(decisions, "datetime", clock),
        mock.patch.object(verdict_records, "datetime", clock),
        mock.patch("random.random", chance.random),
    ):
        for step in [Team.write, *chance.choices([*STEPS], [*STEPS.values()], k=80)]:
            note(step.__name__)
            team.now += 1
            with console.db:
                step(team)
            team.note_backlog()
        reader = console.moderator()
        for scope in (("", ""), (chance.choice(COMMUNITIES), ""), ("", chance.choice(PEOPLE))):
            check_statistics(team, reader, *scope)
        check_authors(team, reader)
        check_exports(team, reader)


def test_every_figure_is_a_plain_count(runner, visit, tmp_path):
    @examples(12)
    @given(st.integers(0, 2**32))
    def check(seed):
        with TemporaryDirectory(dir=tmp_path) as folder, running(runner, visit, folder) as console:
            live_through(console, random.Random(seed))

    check()
