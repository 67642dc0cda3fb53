"""Everything that, with the data, determines a trained model."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, Field, ValidationError, field_serializer

from ccc_core.errors import CccError, explain
from ccc_core.events.event import Markup
from ccc_core.events.languages import ENGLISH
from ccc_core.model.manifest import LanguageCode, Windows
from ccc_export.data.reader import fingerprint
from ccc_export.data.table import read_text
from ccc_export.data.written import WRITTEN


class Source(BaseModel, frozen=True, extra="forbid"):
    file: Path
    markup: Markup = "plain"
    rows: int | None = Field(None, ge=0)
    """Its posts in each epoch, by turns. With 0 it only keeps its held-back posts out."""
    abusive: float | None = Field(None, gt=0, lt=1)
    """The share of those rows that its abusive posts fill. Where they are rare, they teach most."""
    longest: int | None = Field(None, ge=8)
    """In tokens. Of a longer post some sentences are drawn, if that keeps its labels true."""
    own_line: bool = False
    """Its raters draw the line elsewhere than the model is to."""
    kind: str | None = None
    """Only its posts of this `kind` are used."""
    stand_ins: dict[str, list[str]] = {}
    """For a label that a post lacks, those that may stand in for it, the best first."""
    assume: dict[str, float] = {}
    """Labels that all of its posts have."""
    assume_if_calm: dict[str, float] = {}
    """Labels of those that no moderator would act on."""
    validation: int | None = Field(None, ge=0)
    """The most validation posts that calibrate the scores."""
    natural: bool = False
    """Those posts are abusive at a forum's own rate."""

    @field_serializer("file")
    def _only_its_name(self, file: Path) -> str:
        """A bundle's manifest must not tell where the data lay."""
        return file.name


class Schedule(BaseModel, frozen=True, extra="forbid"):
    epochs: int = Field(2, ge=1)
    learning_rate: float = Field(1e-4, gt=0)
    seed: int = 0


class FirstLesson(Schedule, frozen=True):
    """How `add-first-reading` teaches."""

    epochs: int = Field(8, ge=1)
    learning_rate: float = Field(3e-3, gt=0)
    sentences: int = Field(300_000, ge=1)
    most_changed: float = Field(0.015, ge=0, le=1)
    """The share of the validation posts' flags that may be lost, and that may be added."""


class Recipe(Schedule, frozen=True):
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    layers: int | None = Field(None, ge=1)
    """Only so many of the encoder's lowest layers are kept."""
    frozen_layers: int = Field(0, ge=0)
    languages: list[LanguageCode] = [ENGLISH]
    vocabulary: int | None = Field(None, ge=1)
    """Only so many tokens are kept: those that the languages use most."""
    romanised: dict[LanguageCode, Annotated[float, Field(ge=0, le=1)]] = {}
    """The share of a language's posts that are also learnt in Latin letters."""
    false_alarms: float | None = Field(None, gt=0, lt=1)
    """The share of harmless posts that is flagged in each language but English."""
    max_tokens: int = Field(64, ge=16)
    batch_tokens: int = Field(1024, ge=16)
    sources: dict[str, Source] = {}
    relabelled: Source | None = None
    """Labels by digest, for posts of the other sources."""
    written_rows: int = Field(4000, ge=0)
    start_from: Path | None = None
    teachers: list[Path] = []
    """Bundles that answer whatever a post's labels leave open."""
    first_reading: FirstLesson = Field(FirstLesson(), exclude=True)

    @field_serializer("encoder")
    def _not_its_place(self, encoder: str) -> str:
        return public_name(encoder)

    @field_serializer("start_from", "teachers")
    def _only_their_names(self, folders: Path | list[Path] | None) -> str | list[str] | None:
        if isinstance(folders, list):
            return [each.name for each in folders]
        return folders.name if folders else None

    @property
    def windows(self) -> Windows:
        return Windows(length=self.max_tokens, overlap=self.max_tokens // 4)

    def fingerprints(self) -> dict[str, str]:
        """File names by SHA-256, which identifies the data without revealing where it lay."""
        sources = [*self.sources.values(), *filter(None, [self.relabelled])]
        return {fingerprint(source.file): source.file.name for source in sources}

    def adjusted(self, rows: Mapping[str, int], natural: Sequence[str]) -> Self:
        if unknown := {*rows, *natural} - {*self.sources, WRITTEN}:
            known = ", ".join([*self.sources, WRITTEN])
            raise CccError(f"no source is named {min(unknown)}; there are {known}")
        sources = {
            name: each.model_copy(
                update={
                    "rows": rows.get(name, each.rows),
                    "natural": each.natural or name in natural,
                }
            )
            for name, each in self.sources.items()
        }
        written_rows = rows.get(WRITTEN, self.written_rows)
        return self.model_copy(update={"sources": sources, "written_rows": written_rows})


def public_name(encoder: str) -> str:
    """Its name on the hub, or of a folder only the last part."""
    return Path(encoder).resolve().name if Path(encoder).is_dir() else encoder


def sources_of(files: Sequence[Path], others: Sequence[Path], markup: Markup) -> dict[str, Source]:
    """For files that no recipe describes. The raters of `others` drew lines of their own."""
    names = [WRITTEN, *(file.stem for file in (*files, *others))]
    if twice := {name for name in names if names.count(name) > 1}:
        raise CccError(f"each file needs a name of its own, and {min(twice)} is taken")
    stand_ins = {"abuse": ["removed", "in_context", "toxicity"]}
    # A threat lifts `abuse`, so one that only written lines had taught would overrule the file.
    common = Source(file=Path(), markup=markup, stand_ins=stand_ins, assume_if_calm={"threat": 0})
    return {
        file.stem: common.model_copy(update={"file": file, "own_line": file in others})
        for file in (*files, *others)
    }


def read_recipe(path: Path, data: Path) -> Recipe:
    """Its sources lie in the folder `data`, and its own labels beside it."""
    try:
        fields = tomllib.loads(read_text(path))
        recipe = Recipe.model_validate(fields)
    except tomllib.TOMLDecodeError as error:
        raise CccError(f"{path} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise CccError(f"{path}: {explain(error)}") from None

    def within(folder: Path, source: Source) -> Source:
        return source.model_copy(update={"file": folder / source.file})

    sources = {name: within(data, source) for name, source in recipe.sources.items()}
    relabelled = recipe.relabelled and within(path.parent, recipe.relabelled)
    return recipe.model_copy(update={"sources": sources, "relabelled": relabelled})
