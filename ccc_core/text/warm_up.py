"""For a service, in which the first post that needs a table would hold up all those behind it."""

from ccc_core.text.language import language_of
from ccc_core.text.wording import as_worded


def warm_up() -> None:
    """Loads the second detector, the word lists and the dictionary."""
    language_of("Esto no es inglés, sino español.")
    as_worded("#warmup")
