"""How hard a property test tries, which follows the profile that `conftest.py` loads."""

from hypothesis import settings

USUAL_EXAMPLES = 100


def examples(count):
    """That many in `make test`, fewer in `make test-quick`, and more in `make fuzz`."""
    return settings(max_examples=count * settings.default.max_examples // USUAL_EXAMPLES)
