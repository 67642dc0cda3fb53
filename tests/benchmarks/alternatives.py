"""What a user would pick instead: bert-base, as Detoxify fine-tuned it for toxicity."""

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from ccc_core.model.manifest import Windows
from ccc_core.model.reader import Reader
from ccc_core.model.runtime import Graph
from ccc_core.model.windows import WindowCutter
from ccc_export.packaging.graph import count_operators, to_int8, to_onnx
from ccc_export.training.network import Bertr
from ccc_export.training.recipe import Recipe

MODEL = "unitary/toxic-bert"


def under_transformers():
    """With its defaults, one post a call."""
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL).eval()

    @torch.inference_mode()
    def toxicity(text):
        return model(**tokenizer(text, truncation=True, return_tensors="pt")).logits[0, 0].item()

    return toxicity


class _Exportable(Bertr):
    def __init__(self, model):
        super().__init__(model.bert, None, Recipe())
        self.head = model.classifier

    def read_out(self, tokens, mask):
        return self.head(self.encoder.pooler(tokens))

    def graph_outputs(self, outputs):
        return {"toxicity": outputs[:, 0]}


def as_fused_int8():
    """Exported as our own models are. Of a post over 512 tokens it reads every window."""
    model = AutoModelForSequenceClassification.from_pretrained(MODEL, attn_implementation="eager")
    exported = to_int8(to_onnx(_Exportable(model).eval()))
    assert count_operators(exported)["QAttention"] == model.config.num_hidden_layers
    tokenizer = AutoTokenizer.from_pretrained(MODEL).backend_tokenizer.to_str().encode()
    reader = Reader(WindowCutter(tokenizer, Windows(length=512, overlap=0)), Graph(exported))
    return lambda text: reader.read(text).scores.toxicity
