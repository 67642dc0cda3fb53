"""What a user would pick instead: bert-base as Detoxify fine-tuned it, or a bag of words."""

import numpy as np
import onnx
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from ccc_core.model.manifest import Windows
from ccc_core.model.runtime import Graph
from ccc_core.model.windows import WindowCutter
from ccc_export.package.attention import fuse_attention
from ccc_export.package.graph import fused_to_onnx, quantised

MODEL = "unitary/toxic-bert"


def under_transformers():
    """With its defaults, one post a call."""
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL).eval()

    @torch.inference_mode()
    def toxicity(text):
        return model(**tokenizer(text, truncation=True, return_tensors="pt")).logits[0, 0].item()

    return toxicity


def as_bag_of_words(posts):
    """Logistic regression on TF-IDF of words and their pairs, fitted to these posts' `abuse`."""
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    model = make_pipeline(words, LogisticRegression(C=6, solver="liblinear"))
    model.fit([post.text for post in posts], [post.labels["abuse"] >= 0.5 for post in posts])
    return lambda text: model.decision_function([text]).item()


class _Exportable(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model
        fuse_attention(model.bert)

    def forward(self, ids):
        return {"toxicity": self.model(input_ids=ids).logits[:, 0]}


def as_fused_int8():
    """Exported as our own models are. Of a post over 512 tokens it reads every window."""
    model = AutoModelForSequenceClassification.from_pretrained(MODEL, attn_implementation="eager")
    exported = quantised(fused_to_onnx(_Exportable(model), model.config))
    operators = [node.op_type for node in onnx.load_from_string(exported).graph.node]
    assert operators.count("QAttention") == model.config.num_hidden_layers
    tokenizer = AutoTokenizer.from_pretrained(MODEL).backend_tokenizer.to_str().encode()
    cutter, graph = WindowCutter(tokenizer, Windows(length=512, overlap=0)), Graph(exported)

    def toxicity(text):
        windows = (np.array([ids], np.int64) for ids in cutter.cut(text))
        return max(graph.run(input_ids=ids)["toxicity"].item() for ids in windows)

    return toxicity
