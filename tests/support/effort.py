"""How hard a property test tries, which follows the profile that `conftest.py` loads."""

import math

from hypothesis import settings

USUAL_EXAMPLES = 100


def examples(count):
    """That many under the seeded profile, and in proportion under another."""
    return settings(max_examples=math.ceil(count * settings.default.max_examples / USUAL_EXAMPLES))
