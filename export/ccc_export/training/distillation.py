"""Teaches a shallow student every output of one or more teachers."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from ccc_core.errors import CccError
from ccc_export.data.files import read_unlabelled
from ccc_export.data.sources import Sources
from ccc_export.data.splits import Split
from ccc_export.training.batches import best_device, predict
from ccc_export.training.lessons import (
    UNKNOWN,
    Example,
    multitask_losses,
    rated_example,
    toxicity_example,
)
from ccc_export.training.network import S_OC, TARGETS, Bertr
from ccc_export.training.recipe import Recipe, StudentRecipe
from ccc_export.training.run import Plan, Run

_REMARK_CHARS = 100
_BURIED_SHARE = 0.025


class StudentLessons:
    """Each example's targets are the teachers' outputs, then whatever labels it has."""

    def __init__(self, labelled: Sequence[Example], taught: Tensor) -> None:
        self._examples = [
            example._replace(targets=[*outputs, *example.targets])
            for example, outputs in zip(labelled, taught.tolist(), strict=True)
        ]
        self._remarks = [each for each in self._examples if len(each.input) <= _REMARK_CHARS]
        by_toxicity = sorted(self._examples, key=_taught_toxicity)
        self._calm = by_toxicity[: len(by_toxicity) // 4 + 1]

    def examples(self, epoch: int) -> list[Example]:
        rng = random.Random(epoch)
        count = min(len(self._remarks), round(len(self._examples) * _BURIED_SHARE))
        return self._examples + [self._bury(each, rng) for each in rng.sample(self._remarks, count)]

    def _bury(self, remark: Example, rng: random.Random) -> Example:
        """Teachers let calm text around an insult dilute it. The student learns not to."""
        filler = rng.choices(self._calm, k=8)
        words = " ".join(str(each.input) for each in filler).split()[: rng.randint(40, 160)]
        words.insert(rng.choice([0, len(words), rng.randint(0, len(words))]), str(remark.input))
        worst = max(remark, filler[0], key=_taught_toxicity)
        return Example(" ".join(words), worst.targets)

    def losses(self, outputs: Tensor, targets: Tensor) -> Tensor:
        taught, labels = targets.chunk(2, dim=1)
        # Logits, not shares, keep the teachers' ranking of the many posts that score near zero.
        imitation = (outputs - taught) ** 2 @ outputs.new_tensor([1, 0.08, 0.02, 0.04, 0.02])
        return imitation + multitask_losses(outputs, labels)


def _taught_toxicity(example: Example) -> float:
    return example.targets[S_OC]


def distil(teachers: Sequence[Run], sources: Sources, student: StudentRecipe, folder: Path) -> Run:
    """The student starts as the lowest layers of the first teacher."""
    models = [teacher.model() for teacher in teachers]
    if any(model.recipe.head != "multitask" for model in models):
        raise CccError("a teacher needs the multitask head")
    recipe = models[0].recipe.model_copy(update=student.model_dump(exclude={"layers"}))
    model = _lowest_layers(teachers[0].model(), student.layers, recipe)
    split = sources.split()
    examples = student_examples(split, read_unlabelled(sources.unlabelled), recipe)
    run = Run(folder)
    plans = [teacher.plan() for teacher in teachers]
    run.begin(
        Plan(recipe=recipe, data=sources.fingerprints(), layers=student.layers, teachers=plans)
    )
    if not run.finished:
        taught = _teach(models, examples, folder / "taught.pt")
        run.train(model, StudentLessons(examples, taught), split.validation)
    return run


def _lowest_layers(model: Bertr, layers: int, recipe: Recipe) -> Bertr:
    stack = getattr(model.encoder, "encoder", None)
    if stack is None or not hasattr(stack, "layer"):
        raise CccError("the first teacher must be laid out like BERT or RoBERTa")
    if layers > len(stack.layer):
        raise CccError(f"the first teacher has only {len(stack.layer)} layers")
    stack.layer = stack.layer[:layers]
    model.encoder.config.num_hidden_layers = layers
    model.recipe = recipe
    return model


def student_examples(split: Split, unlabelled: Sequence[str], recipe: Recipe) -> list[Example]:
    parents = [post.parent for post in split.train if post.parent]
    texts = split.learnable(dict.fromkeys([*parents, *unlabelled]))
    return [
        *(rated_example(post, recipe) for post in split.train),
        *(toxicity_example(post) for post in split.learnable_toxicity()),
        *(Example(text, [UNKNOWN] * len(TARGETS)) for text in texts),
    ]


def _teach(teachers: Sequence[Bertr], examples: Sequence[Example], cache: Path) -> Tensor:
    if not cache.exists():
        inputs = [example.input for example in examples]
        outputs = [predict(teacher.to(best_device()), inputs) for teacher in teachers]
        draft = cache.with_suffix(".partial")
        torch.save(torch.stack(outputs).mean(dim=0), draft)
        draft.replace(cache)
    taught: Tensor = torch.load(cache, weights_only=True)
    return taught
