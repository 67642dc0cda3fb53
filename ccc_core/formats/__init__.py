"""The shapes in which forums publish their posts."""

from ccc_core.formats.files import read_file, single_posts
from ccc_core.formats.reading import PARSED_HEADER, is_truncation, reader, split_record
from ccc_core.formats.slack_files import read_folder
from ccc_core.formats.table import ON_OFFER, FormatName

__all__ = [
    "ON_OFFER",
    "PARSED_HEADER",
    "FormatName",
    "is_truncation",
    "read_file",
    "read_folder",
    "reader",
    "single_posts",
    "split_record",
]
