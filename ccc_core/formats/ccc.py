"""Our own events, or any JSON under a field map."""

from ccc_core.events.event import Event
from ccc_core.events.parsing import Headers
from ccc_core.formats.spec import Document, FormatSpec, Options
from ccc_core.formats.threadless import with_threads


def read(document: Document, headers: Headers, options: Options) -> Event:
    fields = options.fields
    if fields.paths:
        return fields.event(fields.pick(document))
    return Event.model_validate(document | {"markup": document.get("markup") or fields.markup})


FORMAT = FormatSpec(read, takes_field_map=True, nests=True, complete=with_threads)
