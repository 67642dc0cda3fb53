"""What a team's lead looks at: the statistics, the exports and the audit."""

import asyncio
import io
from codecs import BOM_UTF8
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass

from aiohttp import web

from ccc_core.storage.spreadsheet import write_csv
from ccc_stream.console.store import audit, exports, queue, statistics
from ccc_stream.console.store.database import Database
from ccc_stream.console.web.forms import Dates, Period
from ccc_stream.console.web.rendering import Renderer


@dataclass(frozen=True)
class LeadPages:
    db: Database
    render: Renderer
    audit_days: float

    async def stats(self, request: web.Request) -> web.Response:
        db, scope = self.db, statistics.Scope(**dict(Period.read(request.query)))
        backlog = queue.Filter(community=scope.community)
        days = {row["day"]: row for row in statistics.by(db, scope, "day")}
        models = statistics.by(db, scope, "model, route")
        everyone = statistics.by(db, scope._replace(moderator=""), "moderator")
        return self.render(
            request,
            "stats.html",
            scope=scope,
            communities=queue.depths_by(db, "community"),
            backlog=queue.depth(db, backlog),
            oldest=queue.oldest(db, backlog),
            backlog_by_day=statistics.backlog_by_day(db, scope),
            days=list(days.values()),
            days_in_use=statistics.days_in_use(db, scope),
            pace={
                name: [days[day][name] if day in days else 0 for day in scope.calendar]
                for name in ("judged", "toxic")
            },
            everyone=everyone,
            moderators=[row for row in everyone if scope.moderator in ("", row["moderator"])],
            reasons=statistics.by(db, scope, "reason"),
            models=models,
            misses=statistics.misses(db, scope, models),
        )

    async def exports(self, request: web.Request) -> web.Response:
        columns = {"verdicts": exports.VERDICT_COLUMNS, "ratings": exports.CCC_COLUMNS}
        return self.render(request, "export.html", columns=columns)

    async def ratings(self, _: web.Request) -> web.Response:
        return _download("ratings.csv", [exports.rated_posts(self.db)])

    async def verdicts(self, _: web.Request) -> web.Response:
        return _download("verdicts.csv", [exports.judged_posts(self.db)])

    async def audit(self, request: web.Request) -> web.Response:
        dates = Dates.read(request.query)
        return self.render(
            request,
            "audit.html",
            dates=dates,
            kept_days=self.audit_days,
            totals=audit.totals(self.db, dates.period),
            columns=audit.COLUMNS,
        )

    async def audit_events(self, request: web.Request) -> web.Response:
        dates = Dates.read(request.query)
        steps = audit.in_steps(self.db, dates.period)
        return _download(f"audit-{dates.since}-{dates.until}.csv", steps)

    async def audit_totals(self, request: web.Request) -> web.Response:
        dates = Dates.read(request.query)
        rows = [audit.TOTALS, *map(tuple, audit.totals(self.db, dates.period))]
        return _download(f"audit-totals-{dates.since}-{dates.until}.csv", [rows])


def _download(name: str, steps: Iterable[Iterable[Sequence[object]]]) -> web.Response:
    """Other pages are served between two steps."""

    async def body() -> AsyncIterator[bytes]:
        # Without the byte order mark, Excel reads it in the computer's own code page.
        yield BOM_UTF8
        for rows in steps:
            write_csv(file := io.StringIO(), rows)
            yield file.getvalue().encode()
            await asyncio.sleep(0)

    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return web.Response(body=body(), content_type="text/csv", charset="utf-8", headers=headers)
