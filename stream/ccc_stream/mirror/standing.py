"""The consumer's rule, on a file's `standing` table."""

from ccc_core.records import RoutingRecord
from ccc_core.standing import precedence
from ccc_stream.mirror.database import Database


def is_overtaken(db: Database, record: RoutingRecord) -> bool:
    query = "SELECT revision, route FROM standing WHERE comment_id = ?"
    held = db.execute(query, [record.comment_id])
    return any(precedence(record.revision, record.route) < precedence(*row) for row in held)
