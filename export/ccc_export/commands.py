"""The commands of `ccc-model`. Each imports its work late, since torch takes seconds to load."""

from pathlib import Path
from typing import Annotated, TypeVar

import orjson
import typer
from pydantic import BaseModel, ValidationError
from typer import Argument, Option

from ccc_core.errors import CccError
from ccc_core.events.event import Markup
from ccc_core.model import OnnxScorer
from ccc_core.model.bundle import bundle_path, read_manifest
from ccc_export.data.example import Part
from ccc_export.data.sources import Sources
from ccc_export.study.settings import StudySettings
from ccc_export.train.corpus import read_source
from ccc_export.train.recipe import Recipe, read_recipe, sources_of

app = typer.Typer(
    help="Train, export and judge the models that ccc-router runs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Settings = TypeVar("Settings", bound=BaseModel)
_DATA_HELP = "Labelled posts, as CSV or .jsonl."
Data = Annotated[list[Path], Argument(help=_DATA_HELP)]
RunFolder = Annotated[Path, Option(help="The run's folder. The same command resumes it.")]
Toxicity = Annotated[list[Path] | None, Option(help="A CSV of posts rated only alone. Repeatable.")]
Unlabelled = Annotated[
    list[Path] | None, Option(help="More posts, as CSV or .jsonl events. Repeatable.")
]
Corpus = Annotated[
    list[Path] | None, Option(help="Posts whose raters drew a line of their own. Repeatable.")
]
Rows = Annotated[
    list[str] | None, Option(help="SOURCE=N: that source's posts in each epoch. Repeatable.")
]
MarkupFlag = Annotated[Markup, Option(help="How posts are written, where a row does not say.")]
Encoder = Annotated[str | None, Option(help="A Hugging Face encoder, by name or folder.")]
Epochs = Annotated[int | None, Option(help="How many passes over the data.")]
MaxTokens = Annotated[int | None, Option(help="Tokens read at once.")]
ToxicityRows = Annotated[int | None, Option(help="Toxicity-only posts in each epoch.")]
BundleArgument = Annotated[
    Path, Argument(help="A bundle's folder, or a built-in one's name.", parser=bundle_path)
]
RecipeFlag = Annotated[Path | None, Option(help="A TOML file that names the sources.")]
NewBundle = Annotated[Path, Option(help="A new folder for the bundle.")]
JsonFlag = Annotated[bool, Option("--json", help="Print JSON, not tables.")]

_STUDENT = Recipe(layers=2, epochs=3, learning_rate=3e-4)


@app.command()
def train(
    data: Annotated[list[Path], Argument(help=f"{_DATA_HELP} With --recipe, their folder.")],
    out: RunFolder,
    recipe: RecipeFlag = None,
    toxicity: Toxicity = None,
    corpus: Corpus = None,
    unlabelled: Unlabelled = None,
    markup: MarkupFlag = "plain",
    encoder: Encoder = None,
    start_from: Annotated[
        Path | None,
        Option(
            help="A bundle, or 'default': the first weights, and the teacher.", parser=bundle_path
        ),
    ] = None,
    rows: Rows = None,
    natural: Annotated[
        list[str] | None, Option(help="A source that is abusive at a forum's rate. Repeatable.")
    ] = None,
    epochs: Epochs = None,
    learning_rate: float | None = None,
    max_tokens: MaxTokens = None,
    toxicity_rows: ToxicityRows = None,
    seed: int | None = None,
) -> None:
    """Fine-tune an encoder to say what a moderator would act on, alone and under the parent."""
    base = _in_folder(recipe, data) if recipe else Recipe()
    files = [*([] if recipe else data), *(toxicity or ()), *(unlabelled or ())]
    sources = base.sources | sources_of(files, corpus or [], markup)
    teachers = [*base.teachers, *filter(None, [start_from])]
    counts = {path.stem: toxicity_rows for path in toxicity or () if toxicity_rows is not None}
    chosen = _from_flags(base, locals()).adjusted(counts | _row_counts(rows or []), natural or [])
    from ccc_export.train.train import train

    train(chosen, out)


@app.command()
def distil(
    data: Data,
    out: RunFolder,
    teacher: Annotated[
        list[Path],
        Option(
            help="A bundle's folder, or 'default'. Repeat it for an ensemble.", parser=bundle_path
        ),
    ],
    toxicity: Toxicity = None,
    unlabelled: Unlabelled = None,
    markup: MarkupFlag = "plain",
    encoder: Encoder = None,
    layers: Annotated[int | None, Option(help="Layers kept of the encoder: 2 if unset.")] = None,
    rows: Rows = None,
    epochs: Epochs = None,
    learning_rate: float | None = None,
    max_tokens: MaxTokens = None,
    seed: int | None = None,
) -> None:
    """Train a shallower, faster student, whose teachers answer what its labels leave open."""
    files = [*data, *(toxicity or ()), *(unlabelled or ())]
    sources, teachers = sources_of(files, [], markup), teacher
    chosen = _from_flags(_STUDENT, locals()).adjusted(_row_counts(rows or []), [])
    from ccc_export.train.train import train

    train(chosen, out)


@app.command()
def export(
    run: Annotated[Path, Argument(help="The folder that train or distil filled.")],
    out: NewBundle,
    label: Annotated[str, Option(help="Starts the model's name in every decision.")] = "bertr",
    language: Annotated[
        list[str] | None, Option(help="One that you tested it on, if not its own. Repeatable.")
    ] = None,
    data: Annotated[
        list[Path] | None, Option(help="More labelled posts to measure int8's cost on. Repeatable.")
    ] = None,
    markup: MarkupFlag = "plain",
) -> None:
    """Write a run as an ONNX bundle, in the fastest precision that agrees with torch."""
    from ccc_export.package.export import export
    from ccc_export.train.run import Run

    recipe, sources = Run(run).outcome().plan.recipe, sources_of(data or [], [], markup)
    posts = [post for name, each in sources.items() for post in read_source(name, each, recipe)]
    print(export(Run(run), out, label, posts, language or []).name)


@app.command()
def add_first_reading(
    bundle: BundleArgument,
    data: Annotated[
        list[Path], Argument(help="Posts or events, as CSV or .jsonl. With --recipe, their folder.")
    ],
    work: RunFolder,
    out: NewBundle,
    recipe: RecipeFlag = None,
    markup: MarkupFlag = "plain",
    sentences: Annotated[int | None, Option(help="The most that it learns from.")] = None,
    epochs: Epochs = None,
    most_changed: Annotated[
        float | None, Option(help="The share of flags that may be lost, or added. More is faster.")
    ] = None,
) -> None:
    """Speed a bundle up, with a cheap first reading that spares its encoder calm sentences."""
    if recipe:
        base = _in_folder(recipe, data)
    else:
        languages = read_manifest(bundle).tested_languages
        base = Recipe(languages=languages, sources=sources_of(data, [], markup))
    chosen = base.model_copy(update={"first_reading": _from_flags(base.first_reading, locals())})
    from ccc_export.first_reading.add import add_first_reading

    print(add_first_reading(bundle, chosen, work, out).name)


@app.command()
def doubts(
    bundle: BundleArgument,
    files: Annotated[list[Path], Argument(help="Posts or events, as CSV or .jsonl.")],
    top: Annotated[int, Option(min=1, help="How many of each file.")] = 500,
    markup: MarkupFlag = "plain",
) -> None:
    """Print the posts that a bundle is most wrong or unsure about, for someone to label."""
    from ccc_export.evaluation.doubts import doubts

    for post in doubts(OnnxScorer(bundle), files, markup, top):
        print(orjson.dumps(post).decode())


@app.command()
def evaluate(
    bundle: BundleArgument,
    data: Annotated[list[Path] | None, Argument(help=_DATA_HELP)] = None,
    toxicity: Toxicity = None,
    markup: MarkupFlag = "plain",
    corpus: Corpus = None,
    written: Annotated[
        bool, Option("--written", help="Also judge it on the package's model-written posts.")
    ] = False,
    threads: Annotated[
        Path | None, Option(help="Events in JSON Lines, for the share that is reviewed.")
    ] = None,
    hatecheck: Annotated[Path | None, Option(help="HateCheck's CSV, for flags by group.")] = None,
    part: Annotated[
        Part | None,
        Option(help="Unset: the test part of a file that trained the bundle, all of any other."),
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Measure a bundle on labelled posts, with 95% intervals."""
    if not any((data, toxicity, corpus, written, threads, hatecheck)):
        raise CccError("name a file to evaluate on, or pass --written")
    from ccc_export.evaluation.evaluate import evaluate

    scorer, pooled = OnnxScorer(bundle), [*(data or ()), *(toxicity or ())]
    result = evaluate(
        scorer, pooled, corpus or [], markup, part, hatecheck, written=written, threads=threads
    )
    print(result.model_dump_json(indent=2) if json else result.as_markdown())


@app.command()
def agreement(
    bundle: BundleArgument,
    files: Annotated[list[Path], Argument(help="Posts or events, as CSV or .jsonl.")],
    against: Annotated[
        Path, Option(help="The bundle whose flags are taken as right.", parser=bundle_path)
    ] = Path("full"),
    json: JsonFlag = False,
) -> None:
    """Count the flags that a bundle keeps of another's, and those that it adds."""
    from ccc_export.evaluation.agreement import agreement_figures
    from ccc_export.evaluation.result import Evaluation

    scorer = OnnxScorer(bundle)
    figures = agreement_figures(scorer, OnnxScorer(against), files)
    result = Evaluation(
        model=scorer.name, rated=None, toxicity=None, figures=figures, hatecheck=None
    )
    print(result.model_dump_json(indent=2) if json else result.as_markdown())


@app.command()
def study(
    data: Data,
    out: Annotated[Path, Option(help="The folder for the report.")] = Path("study"),
    work: Annotated[Path, Option(help="Where runs are kept, to resume.")] = Path("runs/study"),
    toxicity: Toxicity = None,
    markup: MarkupFlag = "plain",
    encoder: Encoder = None,
    second_encoder: Annotated[
        str | None, Option(help="Also run BERTr on this encoder, on the first split only.")
    ] = None,
    epochs: Epochs = None,
    second_epochs: Annotated[
        int | None, Option(help="The most passes for the second encoder.")
    ] = None,
    max_tokens: MaxTokens = None,
    toxicity_rows: ToxicityRows = None,
) -> None:
    """Rebuild the paper's study as a report. The defaults are the paper's, and want a GPU."""
    settings = _from_flags(StudySettings(), locals())
    from ccc_export.study.study import local_scorer, run_study

    run_study(Sources(data, toxicity or [], markup=markup), settings, local_scorer(), work, out)
    print(out / "README.md")


def _in_folder(recipe: Path, data: list[Path]) -> Recipe:
    if not (len(data) == 1 and data[0].is_dir()):
        raise CccError("with --recipe, DATA is the one folder in which its files lie")
    return read_recipe(recipe, data[0])


def _row_counts(flags: list[str]) -> dict[str, int]:
    counts = {}
    for flag in flags:
        source, _, count = flag.rpartition("=")
        if not source or not count.isdecimal():
            raise CccError(f"--rows: {flag!r} is not like toxichat=2000")
        counts[source] = int(count)
    return counts


def _from_flags(base: Settings, flags: dict[str, object]) -> Settings:
    """A flag that was given takes the place of the field of its name."""
    kind = type(base)
    given = {name: flags[name] for name in kind.model_fields if flags.get(name) is not None}
    try:
        return kind.model_validate(dict(base) | given)
    except ValidationError as error:
        first = error.errors()[0]
        raise CccError(f"--{str(first['loc'][0]).replace('_', '-')}: {first['msg']}") from error
