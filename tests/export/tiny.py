"""A tiny encoder, model-written rated posts and a bundle from the two, made offline in seconds."""

import csv
import itertools
import json
import random
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from ccc_export.data.example import Example, Ratings
from ccc_export.package.export import export
from ccc_export.train.recipe import Recipe, sources_of
from ccc_export.train.train import train

OPENINGS = ["well", "honestly", "today", "again", "look", "yes", "no", "frankly", "so", "sadly"]
SUBJECTS = ["plan", "budget", "mayor", "article", "bridge", "vote"]
CALM = ["fine", "useful", "late"]
RUDE = ["stupid", "idiotic"]
SPANISH = ["bueno", "tonto"]
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
# The tiny vocabulary knows none of the written posts' words.
_SETTINGS = {"written_rows": 0, "max_tokens": 32, "batch_tokens": 192, "learning_rate": 5e-3}


def build_encoder(folder: Path) -> Path:
    words = [*SPECIAL, *OPENINGS, *SUBJECTS, *CALM, *RUDE, "the", "is", "what", "about"]
    tokenizer = Tokenizer(models.WordPiece({word: id for id, word in enumerate(words)}))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return _saved(tokenizer, folder)


def build_multilingual_encoder(folder: Path) -> Path:
    """A SentencePiece vocabulary, in which the Finnish words are there to be pruned."""
    words = [*(f"suomi{n}" for n in range(30)), *OPENINGS, *SUBJECTS, *CALM, *RUDE, *SPANISH]
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *(f"▁{word}" for word in words)]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.add_special_tokens(pieces[:4])
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.BertProcessing(("</s>", 2), ("<s>", 0))
    return _saved(tokenizer, folder)


def _saved(tokenizer: Tokenizer, folder: Path) -> Path:
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=64,
    )
    model = BertModel(config)
    if isinstance(tokenizer.model, models.Unigram):
        # Its frozen layer keeps these, and an export would store equal ones only once.
        for each in model.parameters():
            each.data += torch.randn_like(each) / 1000
    model.save_pretrained(folder)
    return folder


def rated(text, parent, alone, in_context, weight=1) -> Example:
    ratings = Ratings(alone, in_context)
    return Example(text, ratings.labels(), parent, weight=weight, ratings=ratings)


def write_rows(path: Path, rows) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_rated_posts(path: Path) -> Path:
    """300 posts. Those with a rude word look toxic alone and harmless in context."""
    rng = random.Random(0)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "parent", "tox_codes_oc", "tox_codes_ic", "weight"])
        for opening, subject, verdict in itertools.product(OPENINGS, SUBJECTS, CALM + RUDE):
            alone = [1, 1, 1, 1, rng.randint(0, 1)] if verdict in RUDE else [0, 0, 0, 0]
            in_context = [0, 0, 0, 0, rng.randint(0, 1)]
            text, parent = f"{opening} the {subject} is {verdict}", f"what about the {subject}"
            writer.writerow([text, parent, alone, in_context, 1 if verdict in RUDE else 4])
    return path


def write_replies(path: Path) -> Path:
    """A reply is abusive if it says yes to a rude parent."""
    crossed = itertools.product(("yes", "no"), SUBJECTS, CALM + RUDE, OPENINGS)
    rows = (
        {
            "text": f"{answer} {opening} about the {subject} {answer}",
            "parent": f"the {subject} is {verdict} {opening}",
            "parent_toxicity": int(verdict in RUDE),
            "stance": "agrees" if answer == "yes" else "disagrees",
            "in_context": int(answer == "yes" and verdict in RUDE),
            "group": f"{opening} {subject}",
        }
        for answer, subject, verdict, opening in crossed
    )
    return write_rows(path, rows)


def write_posts(path: Path, label="toxicity", answers=(0, 1), calm=CALM, rude=RUDE, **fields):
    """Posts with one label, which has the second of `answers` where the last word is rude."""
    rows = (
        {"text": f"{opening} the {subject} is {word}", label: answers[word in rude], **fields}
        for opening, subject, word in itertools.product(OPENINGS, SUBJECTS, calm + rude)
    )
    return write_rows(path, rows)


def recipe(encoder: Path, *files: Path, **changes) -> Recipe:
    sources = sources_of(files, [], "plain")
    return Recipe(**_SETTINGS | {"encoder": str(encoder), "sources": sources} | changes)


def flags(encoder: Path) -> list:
    """What makes `ccc-model train` as brief as `recipe` is."""
    brief = ["--max-tokens", 32, "--learning-rate", 5e-3, "--rows", "written=0"]
    return ["--encoder", encoder, *brief]


def build_bundle(folder: Path, seed: int = 0) -> Path:
    """Train and export under `folder`. Each seed gives a model with another name."""
    encoder, posts = build_encoder(folder / "encoder"), write_rated_posts(folder / "rated.csv")
    export(train(recipe(encoder, posts, seed=seed), folder / "run"), folder / "bundle", "tiny")
    return folder / "bundle"
