"""The commands of `ccc-model`. Each imports its work late, since torch takes seconds to load."""

from pathlib import Path
from typing import Annotated, Literal, TypeVar

import typer
from pydantic import BaseModel, ValidationError
from typer import Argument, Option

from ccc_core.errors import CccError
from ccc_core.events.event import Markup
from ccc_core.model import OnnxScorer
from ccc_export.data.sources import Sources
from ccc_export.data.splits import Part
from ccc_export.exits.recipe import ExitRecipe
from ccc_export.multilingual.recipe import MultilingualRecipe
from ccc_export.study.settings import StudySettings
from ccc_export.training.recipe import STUDENT_LAYERS, STUDENT_RECIPE, Recipe

app = typer.Typer(
    help="Train, export and judge the models that ccc-router runs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Settings = TypeVar("Settings", bound=BaseModel)
_DATA_HELP = "CSV files of posts rated with and without context."
Data = Annotated[list[Path], Argument(help=_DATA_HELP)]
RunFolder = Annotated[Path, Option(help="The run's folder. The same command resumes it.")]
Toxicity = Annotated[list[Path] | None, Option(help="A CSV of posts rated only alone. Repeatable.")]
Unlabelled = Annotated[
    list[Path] | None, Option(help="More posts, as CSV or .jsonl events. Repeatable.")
]
Corpus = Annotated[
    list[Path] | None,
    Option(help="Posts with labels such as in_context or threat, as CSV or .jsonl. Repeatable."),
]
MarkupFlag = Annotated[Markup, Option(help="How posts are written, where a row does not say.")]
Encoder = Annotated[str, Option(help="A Hugging Face encoder, by name or folder.")]
Epochs = Annotated[int, Option(help="The most passes. The best one on validation posts is kept.")]
MaxTokens = Annotated[int, Option(help="Tokens read at once, a multiple of 8.")]
ToxicityRows = Annotated[int, Option(help="Toxicity-only posts in each epoch.")]
BundleArgument = Annotated[Path, Argument(help="A bundle's folder, or a built-in one's name.")]
JsonFlag = Annotated[bool, Option("--json", help="Print JSON, not tables.")]
NewBundle = Annotated[Path, Option(help="A new folder for the bundle.")]
Label = Annotated[str, Option(help="Starts the model's name in every decision.")]
WorkFolder = Annotated[
    Path, Option(help="Takes about 3 kB for each token. The same command resumes in it.")
]
MostRows = Annotated[
    list[str] | None, Option(help="SOURCE=N: the most posts that it gives. Repeatable.")
]
Natural = Annotated[
    list[str] | None, Option(help="A corpus source that is toxic at a forum's rate. Repeatable.")
]

_RECIPE, _STUDY = Recipe(), StudySettings()
_EXITS, _MULTILINGUAL = ExitRecipe(), MultilingualRecipe()


@app.command()
def train(
    data: Data,
    out: RunFolder,
    toxicity: Toxicity = None,
    markup: MarkupFlag = "plain",
    encoder: Encoder = _RECIPE.encoder,
    head: Annotated[
        Literal["multitask", "paper", "thread"] | None,
        Option(
            help="'thread' also reads the parent, and is the default with --corpus or --start-from."
            " Otherwise it is 'multitask'. 'paper' learns δ alone."
        ),
    ] = None,
    corpus: Corpus = None,
    start_from: Annotated[
        Path | None, Option(help="A bundle, or 'default': the first weights, and the teacher.")
    ] = None,
    unlabelled: Unlabelled = None,
    rows: Annotated[
        list[str] | None, Option(help="SOURCE=N: that source's posts in each epoch. Repeatable.")
    ] = None,
    natural: Natural = None,
    epochs: Epochs = _RECIPE.epochs,
    learning_rate: float = _RECIPE.learning_rate,
    max_tokens: MaxTokens = _RECIPE.max_tokens,
    toxicity_rows: ToxicityRows = _RECIPE.toxicity_rows,
    seed: int = _RECIPE.seed,
) -> None:
    """Fine-tune an encoder to estimate how a post reads alone, and under its parent."""
    for_threads = any((corpus, start_from, unlabelled, rows, natural))
    head = head or ("thread" if for_threads else _RECIPE.head)
    if for_threads and head != "thread":
        raise CccError(
            "only --head thread takes --corpus, --start-from, --unlabelled, --rows or --natural"
        )
    natural, corpus_rows = natural or [], _row_counts(rows or [])
    recipe = _from_flags(Recipe, locals())
    sources = Sources(data, toxicity or [], unlabelled or [], corpus or [], markup)
    from ccc_export.thread.train import train_thread
    from ccc_export.training.train import train

    if head == "thread":
        train_thread(sources, recipe, start_from, out)
    else:
        train(sources, recipe, out)


@app.command()
def distil(
    data: Data,
    out: RunFolder,
    teacher: Annotated[
        list[Path], Option(help="A bundle's folder, or 'default'. Repeat it for an ensemble.")
    ],
    toxicity: Toxicity = None,
    markup: MarkupFlag = "plain",
    unlabelled: Unlabelled = None,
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

    sources = Sources(data, toxicity or [], unlabelled or [], markup=markup)
    distil(list(map(OnnxScorer, teacher)), sources, recipe, layers, out)


@app.command()
def export(
    run: Annotated[Path, Argument(help="The folder that train or distil filled.")],
    out: NewBundle,
    label: Label = "bertr",
    language: Annotated[
        list[str] | None, Option(help="One that you tested it on, if not English. Repeatable.")
    ] = None,
    data: Annotated[
        list[Path] | None, Option(help="More rated posts to measure int8's cost on. Repeatable.")
    ] = None,
    markup: MarkupFlag = "plain",
) -> None:
    """Write a run as an int8 ONNX bundle, if it agrees with torch."""
    from ccc_export.data.files import read_rated
    from ccc_export.packaging.export import export
    from ccc_export.training.run import Run

    print(export(Run(run), out, label, read_rated(data or [], markup), language or []).name)


@app.command()
def add_exits(
    bundle: Annotated[Path, Argument(help="A bundle of the thread head, as `export` wrote it.")],
    data: Data,
    work: WorkFolder,
    out: NewBundle,
    toxicity: Toxicity = None,
    markup: MarkupFlag = "plain",
    corpus: Corpus = None,
    unlabelled: Unlabelled = None,
    rows: MostRows = None,
    natural: Natural = None,
    exits: Annotated[int, Option(help="How many, one for each layer from 0.")] = _EXITS.exits,
    epochs: int = _EXITS.epochs,
    most_lost: Annotated[
        float, Option(help="The share of flags that may be lost. More is faster.")
    ] = _EXITS.most_lost,
    shortest: Annotated[
        int, Option(help="The fewest tokens of a post that may leave. Fewer is faster.")
    ] = _EXITS.shortest,
) -> None:
    """Speed a bundle up, by letting plainly calm posts leave its encoder early."""
    natural, corpus_rows = natural or [], _row_counts(rows or [])
    recipe = _from_flags(ExitRecipe, locals())
    from ccc_export.exits import train

    sources = Sources(data, toxicity or [], unlabelled or [], corpus or [], markup)
    print(train.add_exits(bundle, sources, recipe, work, out).name)


@app.command()
def multilingual(
    data: Data,
    work: WorkFolder,
    out: NewBundle,
    corpus: Corpus = None,
    toxicity: Toxicity = None,
    markup: MarkupFlag = "plain",
    teacher: Annotated[Path, Option(help="The bundle that labels English posts.")] = Path("full"),
    rows: MostRows = None,
    natural: Natural = None,
    languages: Annotated[
        list[str], Option("--language", help="One that the bundle is to declare. Repeatable.")
    ] = _MULTILINGUAL.languages,
    encoder: Encoder = _MULTILINGUAL.encoder,
    taps: Annotated[
        list[int], Option("--tap", help="A layer that is read. Repeatable.")
    ] = _MULTILINGUAL.taps,
    frozen_layers: Annotated[
        int, Option(help="How many of the lowest layers are not tuned.")
    ] = _MULTILINGUAL.frozen_layers,
    vocabulary: Annotated[int, Option(help="The tokens kept.")] = _MULTILINGUAL.vocabulary,
    max_tokens: MaxTokens = _MULTILINGUAL.max_tokens,
    epochs: int = _MULTILINGUAL.epochs,
    label: Label = _MULTILINGUAL.label,
) -> None:
    """Make a bundle for other languages, with every output of the English one."""
    natural, corpus_rows = natural or [], _row_counts(rows or [])
    recipe = _from_flags(MultilingualRecipe, locals())
    from ccc_export.multilingual.train import train_multilingual

    sources = Sources(data, toxicity or [], corpus=corpus or [], markup=markup)
    print(train_multilingual(teacher, sources, recipe, work, out).name)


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

    sources = Sources(data or [], toxicity or [], corpus=corpus or [], markup=markup)
    result = evaluate(
        OnnxScorer(bundle), sources, part, hatecheck, written=written, threads=threads
    )
    print(result.model_dump_json(indent=2) if json else result.as_markdown())


@app.command()
def agreement(
    bundle: BundleArgument,
    files: Annotated[list[Path], Argument(help="Posts or events, as CSV or .jsonl.")],
    against: Annotated[Path, Option(help="The bundle whose flags are taken as right.")] = Path(
        "full"
    ),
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

    run_study(Sources(data, toxicity or [], markup=markup), settings, local_scorer(), work, out)
    print(out / "README.md")


def _row_counts(flags: list[str]) -> dict[str, int]:
    counts = {}
    for flag in flags:
        source, _, count = flag.rpartition("=")
        if not source or not count.isdecimal():
            raise CccError(f"--rows: {flag!r} is not like toxichat=2000")
        counts[source] = int(count)
    return counts


def _from_flags(kind: type[Settings], flags: dict[str, object]) -> Settings:
    try:
        return kind.model_validate(flags)
    except ValidationError as error:
        first = error.errors()[0]
        raise CccError(f"--{str(first['loc'][0]).replace('_', '-')}: {first['msg']}") from error
