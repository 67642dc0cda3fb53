"""The worker's logic with no broker: a dict stands where the Faust table does."""

from collections.abc import Iterable, Iterator

from ccc_core.arrivals import Arrival, Source
from ccc_core.cache import Cache
from ccc_core.errors import BadRecord
from ccc_core.files import Line
from ccc_core.join import join
from ccc_core.judge import Judge
from ccc_core.parsing import Format, native, parse_event
from ccc_core.records import DeadLetter, RoutingRecord


def route_lines(
    lines: Iterable[Line], judge: Judge, read: Format = native, name: str = "-"
) -> Iterator[RoutingRecord | DeadLetter]:
    """Each record of the routing topics once, with its line number as the revision."""
    cache = Cache({})
    for number, value in lines:
        source = Source(topic=name, offset=number)
        try:
            event = parse_event(value, read)
        except BadRecord as failure:
            yield DeadLetter.of(failure, source, value)
            continue
        if event is None:
            continue
        arrival = Arrival(event=event, source=source, silent=event.snapshot)
        for ruling in judge.rule(join(cache, arrival, number)):
            if ruling.failure:
                yield DeadLetter.of(ruling.failure, source, value)
            yield from (
                each.record for each in ruling.dispatches if each.destinations != ("sample",)
            )
