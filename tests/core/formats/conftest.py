import json

import pytest


@pytest.fixture
def saved(tmp_path):
    def saved(content, name="export", **layout):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, **layout))
        return path

    return saved
