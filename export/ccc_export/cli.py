"""The entry point of `ccc-model`. It imports little, so that it can say what is missing."""

import sys
from importlib.util import find_spec

from ccc_core.errors import CccError

_EXTRA_MODULES = ("torch", "transformers", "onnx", "sklearn", "matplotlib")


def main() -> None:
    if not all(map(find_spec, _EXTRA_MODULES)):
        sys.exit("ccc-model needs the export extra: in a clone, pip install '.[export]'")
    from ccc_export.commands import app
    from ccc_export.heat.command import heat

    app.command()(heat)
    try:
        app()
    except (CccError, OSError) as error:
        sys.exit(f"error: {error}")
