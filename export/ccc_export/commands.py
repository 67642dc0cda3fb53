"""The commands of `ccc-model`. Each imports its work late, since torch takes seconds to load."""

from pathlib import Path
from typing import Annotated, Literal, TypeVar

import typer
from pydantic import BaseModel, ValidationError
from typer import Argument, Option

from ccc_core.errors import CccError
from ccc_core.model import DEFAULT_BUNDLE, OnnxScorer
from ccc_export.data.sources import Sources
from ccc_export.data.splits import Part
from ccc_export.study.settings import StudySettings
from ccc_export.training.recipe import STUDENT_LAYERS, STUDENT_RECIPE, Recipe

app = typer.Typer(
    help="Train, export and judge the models that ccc-router runs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Settings = TypeVar("Settings", bound=BaseModel)
Data = Annotated[list[Path], Argument(help="CSV files of posts rated with and without context.")]
RunFolder = Annotated[Path, Option(help="The run's folder. The same command resumes it.")]
Toxicity = Annotated[list[Path] | None, Option(help="A CSV of posts rated only alone. Repeatable.")]
Encoder = Annotated[str, Option(help="A Hugging Face encoder, by name or folder.")]
Epochs = Annotated[int, Option(help="The most passes. The best one on validation posts is kept.")]
MaxTokens = Annotated[int, Option(help="Tokens read at once, a multiple of 8.")]
ToxicityRows = Annotated[int, Option(help="Toxicity-only posts in each epoch.")]

_RECIPE, _STUDY = Recipe(), StudySettings()


@app.command()
def train(
    data: Data,
    out: RunFolder,
    toxicity: Toxicity = None,
    encoder: Encoder = _RECIPE.encoder,
    head: Annotated[
        Literal["multitask", "paper"], Option(help="'paper' learns δ alone, and gives no toxicity.")
    ] = _RECIPE.head,
    epochs: Epochs = _RECIPE.epochs,
    learning_rate: float = _RECIPE.learning_rate,
    max_tokens: MaxTokens = _RECIPE.max_tokens,
    toxicity_rows: ToxicityRows = _RECIPE.toxicity_rows,
    seed: int = _RECIPE.seed,
) -> None:
    """Fine-tune an encoder to estimate how much a post's toxicity depends on its parent."""
    recipe = _from_flags(Recipe, locals())
    from ccc_export.training.train import train

    train(Sources(data, toxicity or []), recipe, out)


@app.command()
def distil(
    data: Data,
    out: RunFolder,
    teacher: Annotated[
        list[Path], Option(help="A bundle's folder, or 'default'. Repeat it for an ensemble.")
    ],
    toxicity: Toxicity = None,
    unlabelled: Annotated[
        list[Path] | None, Option(help="More posts, as CSV or .jsonl events. Repeatable.")
    ] = None,
    encoder: Encoder = STUDENT_RECIPE.encoder,
    layers: Annotated[int, Option(min=1, help="Layers kept of the encoder.")] = STUDENT_LAYERS,
    epochs: Epochs = STUDENT_RECIPE.epochs,
    learning_rate: float = STUDENT_RECIPE.learning_rate,
    max_tokens: MaxTokens = STUDENT_RECIPE.max_tokens,
    seed: int = STUDENT_RECIPE.seed,
) -> None:
    """Train a shallower, faster student to give its teachers' outputs."""
    recipe = _from_flags(Recipe, STUDENT_RECIPE.model_dump() | locals())
    from ccc_export.training.distillation import distil

    sources = Sources(data, toxicity or [], unlabelled or [])
    distil([_scorer(bundle) for bundle in teacher], sources, recipe, layers, out)


@app.command()
def export(
    run: Annotated[Path, Argument(help="The folder that train or distil filled.")],
    out: Annotated[Path, Option(help="A new folder for the bundle.")],
    label: Annotated[str, Option(help="Starts the model's name in every decision.")] = "bertr",
    data: Annotated[
        list[Path] | None, Option(help="More rated posts to measure int8's cost on. Repeatable.")
    ] = None,
) -> None:
    """Write a run as an int8 ONNX bundle, if it agrees with torch."""
    from ccc_export.data.files import read_rated
    from ccc_export.packaging.export import export
    from ccc_export.training.run import Run

    print(export(Run(run), out, label, read_rated(data or [])).name)


@app.command()
def evaluate(
    bundle: Annotated[Path, Argument(help="A bundle's folder, or 'default' for the built-in one.")],
    data: Data,
    toxicity: Toxicity = None,
    hatecheck: Annotated[Path | None, Option(help="HateCheck's CSV, for flags by group.")] = None,
    part: Annotated[
        Part | None,
        Option(help="Unset: the test part of a file that trained the bundle, all of any other."),
    ] = None,
    json: Annotated[bool, Option("--json", help="Print JSON, not tables.")] = False,
) -> None:
    """Measure a bundle on rated posts, with 95% bootstrap intervals."""
    from ccc_export.evaluation.evaluate import evaluate

    result = evaluate(_scorer(bundle), Sources(data, toxicity or []), part, hatecheck)
    print(result.model_dump_json(indent=2) if json else result.as_markdown())


@app.command()
def study(
    data: Data,
    out: Annotated[Path, Option(help="The folder for the report.")] = Path("study"),
    work: Annotated[Path, Option(help="Where runs are kept, to resume.")] = Path("runs/study"),
    toxicity: Toxicity = None,
    encoder: Encoder = _STUDY.encoder,
    second_encoder: Annotated[
        str | None, Option(help="Also run BERTr on this encoder, on the first split only.")
    ] = None,
    epochs: Epochs = _STUDY.epochs,
    second_epochs: Annotated[
        int, Option(help="The most passes for the second encoder.")
    ] = _STUDY.second_epochs,
    max_tokens: MaxTokens = _STUDY.max_tokens,
    toxicity_rows: ToxicityRows = _STUDY.toxicity_rows,
) -> None:
    """Rebuild the paper's study as a report. The defaults are the paper's, and want a GPU."""
    settings = _from_flags(StudySettings, locals())
    from ccc_export.study.study import local_scorer, run_study

    run_study(Sources(data, toxicity or []), settings, local_scorer(), work, out)
    print(out / "README.md")


def _scorer(bundle: Path) -> OnnxScorer:
    return OnnxScorer(DEFAULT_BUNDLE if bundle == Path("default") else bundle)


def _from_flags(kind: type[Settings], flags: dict[str, object]) -> Settings:
    try:
        return kind.model_validate(flags)
    except ValidationError as error:
        first = error.errors()[0]
        raise CccError(f"--{str(first['loc'][0]).replace('_', '-')}: {first['msg']}") from error
