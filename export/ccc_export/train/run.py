"""A run: the folder that training fills, and that export reads."""

from collections.abc import Mapping
from pathlib import Path

import orjson
import torch
from pydantic import BaseModel, JsonValue, ValidationError
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel

from ccc_core.errors import CccError
from ccc_core.model.manifest import Output
from ccc_core.storage.atomic import atomically
from ccc_export.data.example import Example
from ccc_export.model.network import Network
from ccc_export.train.recipe import Recipe


class Plan(BaseModel, frozen=True):
    """What a run was asked to do. It goes into the manifest, so the bundle can be made again."""

    recipe: Recipe
    data: dict[str, str]
    teachers: dict[str, dict[str, JsonValue]]
    """Each teacher's own provenance, by its name."""


class Outcome(BaseModel, frozen=True):
    plan: Plan
    encoder_revision: str | None
    outputs: list[Output]
    """The scores that had labels to learn from."""
    validation: list[Example]
    """For the export gate."""
    replies: list[Example]
    """As near to a forum's own traffic as the data comes, for the quantiles."""
    lines: dict[str, float] | None = None


def claim(folder: Path, plan: Mapping[str, object]) -> None:
    """Take the folder, or confirm that it holds this very run, to be resumed."""
    content, file = orjson.dumps(plan, option=orjson.OPT_INDENT_2), folder / "plan.json"
    if file.exists():
        if file.read_bytes() != content:
            raise CccError(f"{folder} holds a run with other data or settings")
        return
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise CccError(f"{folder} is not empty; choose a new folder")
    file.write_bytes(content)


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder, self.checkpoint = folder, folder / "checkpoint.pt"

    @property
    def finished(self) -> bool:
        return (self.folder / "outcome.json").exists()

    def finish(self, model: Network, outcome: Outcome) -> None:
        model.sentence.encoder.config.save_pretrained(self.folder)
        model.tokenizer.save(str(self.folder / "tokenizer.json"), pretty=False)
        torch.save(model.state_dict(), self.folder / "weights.pt")
        with atomically(self.folder / "outcome.json") as draft:
            draft.write_bytes(outcome.model_dump_json().encode())
        self.checkpoint.unlink()

    def outcome(self) -> Outcome:
        if not self.finished:
            raise CccError(f"{self.folder} is not a finished run of `ccc-model train`")
        try:
            return Outcome.model_validate_json((self.folder / "outcome.json").read_bytes())
        except ValidationError:
            raise CccError(f"{self.folder} was made by another release; export it there") from None

    def model(self) -> Network:
        windows = self.outcome().plan.recipe.windows
        config = AutoConfig.from_pretrained(self.folder)
        encoder = AutoModel.from_config(config, attn_implementation="eager")  # type: ignore[no-untyped-call]
        model = Network(encoder, Tokenizer.from_file(str(self.folder / "tokenizer.json")), windows)
        model.load_state_dict(torch.load(self.folder / "weights.pt", weights_only=True))
        return model.eval()
