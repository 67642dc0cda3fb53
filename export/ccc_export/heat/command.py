"""`ccc-model heat`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ccc_core.events.event import Markup
from ccc_core.model import OnnxScorer
from ccc_core.model.heat import built_in_heat
from ccc_export.data.example import Part


def heat(
    conversations: Annotated[list[Path], Argument(help="Whole conversations, as .jsonl.")],
    events: Annotated[Path, Option(help="A forum's events, at its natural rate of attacks.")],
    labels: Annotated[Path, Option(help="Some of those posts, with their `abuse`.")],
    out: Annotated[
        Path | None, Option(help="Fit new weights to the other rows, and write them here.")
    ] = None,
    markup: Annotated[Markup, Option(help="How the conversations are written.")] = "plain",
    length_tells: Annotated[
        list[str] | None, Option(help="A source whose calm posts are longer. Repeatable.")
    ] = None,
) -> None:
    """Measure `heat` on the test rows."""
    from ccc_export.evaluation.result import Evaluation
    from ccc_export.heat.fitting import fit
    from ccc_export.heat.forecasts import from_conversations, from_traffic
    from ccc_export.heat.judging import judge

    scorer, weights = OnnxScorer(), built_in_heat()
    parts: list[Part] = ["train", "validation", "test"] if out else ["test"]
    found = [
        each for path in conversations for each in from_conversations(path, markup, scorer, parts)
    ]
    found += from_traffic(events, labels, scorer)
    if out:
        weights = fit([each for each in found if each.part != "test"], length_tells or ())
        out.write_text(weights.model_dump_json(indent=0) + "\n", encoding="utf-8")
    figures = judge(weights, [each for each in found if each.part == "test"])
    result = Evaluation(
        model=scorer.name, rated=None, toxicity=None, figures=figures, hatecheck=None
    )
    print(result.as_markdown())
