"""Perspective's attributes, from our model's scores."""

from collections.abc import Collection

from ccc_core.model.scores import Scores
from ccc_stream.serve.errors import ApiError
from ccc_stream.serve.perspective.messages import AnalyzeCommentRequest
from ccc_stream.serve.perspective.reader import invalid

IN_CONTEXT = "TOXICITY_IN_CONTEXT"
_THEIR_NAMES = {"sexual": "SEXUALLY_EXPLICIT"}

Values = dict[str, float]


def attribute_values(scores: Scores) -> Values:
    """Only those that the model has an output for."""
    values = {
        "TOXICITY": scores.toxicity,
        IN_CONTEXT: scores.in_context,
        "CONTEXT_SENSITIVITY": scores.sensitivity,
    }
    if kinds := scores.attributes:
        values |= {_THEIR_NAMES.get(name, name.upper()): value for name, value in kinds}
        if scores.toxicity is not None:
            # Severe is toxic, and also a threat, an attack on an identity or a profane insult.
            aggravation = max(kinds.threat, kinds.identity_attack, kinds.insult * kinds.profanity)
            values["SEVERE_TOXICITY"] = round(scores.toxicity * aggravation, 6)
    return {name: min(1.0, max(0.0, value)) for name, value in values.items() if value is not None}


def canonical(name: str) -> str:
    """Perspective offered attributes under this suffix first, and old clients still send it."""
    return name.removesuffix("_EXPERIMENTAL")


def answerable(
    request: AnalyzeCommentRequest,
    offered: Collection[str],
    *,
    has_parent: bool,
    language_accepted: bool,
    drop_unknown: bool,
) -> list[str]:
    """The requested attributes that can be scored. Raises `ApiError` unless others may go."""
    possible = (
        set(offered) - (set() if has_parent else {IN_CONTEXT}) if language_accepted else set()
    )
    names = list(request.requested_attributes)
    if drop_unknown:
        # A client that did not ask for this would take an answer with no score for a harmless post.
        names = [name for name in names if canonical(name) in offered] or names
    lacking = next((name for name in names if canonical(name) not in possible), None)
    if lacking is None or request.drop_unsupported_attributes:
        return [name for name in names if canonical(name) in possible]
    if canonical(lacking) not in offered:
        ours = ", ".join(sorted(offered))
        raise invalid(f"Unknown requested attribute: {lacking}. This model has {ours}.")
    if not language_accepted:
        raise _wrong_language(lacking, request.languages)
    raise invalid(f"Attribute {lacking} needs the comment's parent in context.entries.")


def _wrong_language(name: str, languages: list[str]) -> ApiError:
    return invalid(
        f"Attribute {name} does not support request languages: {', '.join(languages)}",
        "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
        languageNotSupportedByAttributeError={"requestedLanguages": languages, "attribute": name},
    )
