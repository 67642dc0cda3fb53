"""The largest input that is routed. Each limit lies above what forums allow.

Together they keep every record that a worker writes under Kafka's default cap of 1 MB, even
when JSON spends six bytes on each character.
"""

RECORD_BYTES = 4 * 2**20
TEXT_CHARS = 100_000
ID_CHARS = 1_024
METADATA_BYTES = 64 * 2**10
METADATA_DEPTH = 32

# The most that a model reads of one text. Of a longer one it reads the start and the end.
WINDOWS = 12
SENTENCE_TOKENS = 3_600
TOKENIZED_CHARS = 24_000

ANCESTORS = 5
ANCESTOR_CHARS = 5_000
LINKS = 10
LINK_CHARS = 150
REPORT_REASONS = 5
REASON_CHARS = 1_000
PILE_ON_POSTS = 20
WAITING_REPLIES = 100
DEAD_LETTER_BYTES = 256 * 2**10
