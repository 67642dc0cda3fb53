"""The connection, and the units of time in which the file counts."""

from ccc_stream.mirror.database import Database as Database

DAY = 86_400
