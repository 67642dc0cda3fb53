"""The systems that fine-tune an encoder. Each is a run, so a stopped study resumes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression
from transformers import AutoConfig

from ccc_export.data.example import Example
from ccc_export.metrics import Array, Labels
from ccc_export.model.encoder import loading_encoder
from ccc_export.study.baselines import Prediction
from ccc_export.study.bertr import Bertr, Setup
from ccc_export.study.fitting import trained
from ccc_export.study.settings import StudySettings
from ccc_export.study.split import Split
from ccc_export.train.run import claim

TOXICITY_ALONE = "Predicted toxicity alone"


@dataclass(frozen=True)
class EncoderSystems:
    split: Split
    seed: int
    settings: StudySettings
    data: dict[str, dict[str, str]]
    work: Path

    def paper(self, encoder: str, **choices: object) -> Prediction:
        model = self._trained(encoder, head="paper", batch_size=16, **choices)
        return Prediction.of_delta(model.outputs(self.split.test)[:, 0])

    def multitask(self) -> dict[str, Prediction]:
        """Our head, and two readings of its toxicity output, fitted on the validation posts."""
        rows = self.settings.toxicity_rows
        choices = {"head": "multitask", "batch_size": 32, "toxicity_rows": rows}
        model = self._trained(self.settings.encoder, **choices)
        delta, sensitivity, _ = model.scores(self.split.test, self.split.validation).T
        known, unknown = (self._clues(model, p) for p in (self.split.validation, self.split.test))
        labels = Labels.of(self.split.validation)

        def fitted(truth: Array, clues: int) -> Array:
            line = LinearRegression().fit(known[:, :clues], truth, labels.weight)
            return np.asarray(line.predict(unknown[:, :clues]))

        return {
            "Our recipe": Prediction(delta, sensitivity),
            TOXICITY_ALONE: Prediction(fitted(labels.delta, 1), unknown[:, 0]),
            "Toxicity with clues from the parent": Prediction(
                fitted(labels.delta, 4), fitted(labels.sensitive, 4)
            ),
        }

    def _clues(self, model: Bertr, posts: Sequence[Example]) -> Array:
        """Toxicity, then its products with the parent's toxicity and likeness, then the former."""
        texts, parents = [post.text for post in posts], [post.parent for post in posts]
        words = TfidfVectorizer().fit(post.text for post in self.split.train)
        likeness = words.transform(texts).multiply(words.transform(parents)).sum(axis=1).A1
        both = [*posts, *(replace(post, text=post.parent) for post in posts)]
        own, parent = np.split(model.scores(both, self.split.validation)[:, 2], 2)
        return np.column_stack([own, own * parent, own * likeness, parent])

    def _trained(self, encoder: str, **choices: object) -> Bertr:
        with loading_encoder(encoder):
            wide = AutoConfig.from_pretrained(encoder).hidden_size >= 768
        caps = self.settings.model_dump(include={"epochs", "max_tokens"})
        rate = 3e-5 if wide else 1e-4
        setup = Setup(encoder=encoder, learning_rate=rate, seed=self.seed, **caps | choices)
        kind = f"{setup.head}-with-parent" if setup.with_parent else setup.head
        folder = self.work / f"{Path(encoder).name}-{kind}-split-{self.seed + 1}"
        claim(folder, setup.model_dump() | {"data": self.data})
        return trained(setup, self.split, folder)
