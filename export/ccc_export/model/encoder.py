"""A pretrained encoder under a small head, which reads one sentence at a time."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from ccc_core.errors import CccError
from ccc_export.data.reader import ATTRIBUTES
from ccc_export.model.words import Words

# What one post brings to a pair. A hostile reply wishes ill on a "them" that it does not name.
FACTORS = ("agrees", "objects", "hostile", "about_people")
# Clues to the scores. A reply cheers if it endorses all of its parent, whatever that may say.
_CLUES = ("at_participant", "flip", "cheers")
# All are logits, but for δ.
OUTPUTS = ("abuse", "toxicity", "delta", "sensitivity", *ATTRIBUTES, *FACTORS, *_CLUES)

_HEAD_WIDTH, _ROW_TOKENS = 256, 64
_NEVER = -9.0


class SentenceEncoder(nn.Module):
    """A sentence's embedding is its `OUTPUTS`, the log of its length, and the sums of its words."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        width = encoder.config.hidden_size
        self.head = nn.Sequential(
            nn.Linear(width, _HEAD_WIDTH), nn.Tanh(), nn.Linear(_HEAD_WIDTH, len(OUTPUTS))
        )
        self.words = Words(encoder.config.vocab_size)
        without_dropout(encoder)

    def forward(self, sentences: Sequence[list[int]]) -> Tensor:
        """Sentences share rows and cannot see each other, so no time is spent on padding."""
        device = self.encoder.device
        ids, positions, owners = (each.to(device) for each in _packed(sentences))
        hidden = torch.where(owners[:, None, :, None] == owners[:, None, None, :], 0, -1e4)
        # RoBERTa and its kin count positions from after their padding token.
        positions += getattr(self.encoder.embeddings, "padding_idx", -1) + 1
        with fast_precision(device):
            found = self.encoder(input_ids=ids, attention_mask=hidden, position_ids=positions)
        tokens = found.last_hidden_state.float().flatten(0, 1)
        sums = tokens.new_zeros(len(sentences) + 1, tokens.shape[1])
        lengths = tokens.new_tensor([[len(each)] for each in sentences])
        means = sums.index_add(0, owners.flatten(), tokens)[:-1] / lengths
        return self.embedding(means, lengths, self.words.of(sentences))

    def embedding(self, means: Tensor, lengths: Tensor, words: Tensor) -> Tensor:
        return torch.cat([self.head(means), lengths.log(), words], dim=1)

    @torch.no_grad()
    def keep_only(self, taught: Collection[str]) -> None:
        """An output that had no label is noise, and the heads would pass it on to `abuse`."""
        weight, bias = self.head[-1].parameters()
        for row, name in enumerate(OUTPUTS):
            if name not in taught:
                weight[row], bias[row] = 0, 0 if name == "delta" else _NEVER


def _packed(sentences: Sequence[list[int]]) -> Tensor:
    """Three tables: token ids, their places in their sentences, and those sentences' numbers."""
    width = max(_ROW_TOKENS, *map(len, sentences))
    rows: list[list[tuple[int, int, int]]] = []
    for number, ids in sorted(enumerate(sentences), key=lambda each: -len(each[1])):
        row = next((row for row in rows if len(row) + len(ids) <= width), None)
        if row is None:
            rows.append(row := [])
        row += [(token, place, number) for place, token in enumerate(ids)]
    padding = [(0, 0, len(sentences))]
    return torch.tensor([row + padding * (width - len(row)) for row in rows]).permute(2, 0, 1)


def without_dropout(encoder: nn.Module) -> None:
    """Drawing the masks takes a quarter of a CPU's time. The many sources regularise instead."""
    for module in encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.0


def fast_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        has_it = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_it = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=has_it and torch.is_grad_enabled())


def pretrained(name: str, max_tokens: int) -> tuple[Any, Tokenizer]:
    with loading_encoder(name):
        # On a CPU, the fused kernel's backward pass takes a third of all the time.
        encoder = AutoModel.from_pretrained(name, dtype=torch.float32, attn_implementation="eager")
        tokenizer = AutoTokenizer.from_pretrained(name)
    limit = min(tokenizer.model_max_length, encoder.config.max_position_embeddings)
    if max_tokens > limit:
        raise CccError(f"{name} reads {limit} tokens at most: lower --max-tokens")
    return encoder, tokenizer.backend_tokenizer


def layers_of(encoder: Any, needed: int) -> nn.ModuleList:
    layers: nn.ModuleList | None = getattr(getattr(encoder, "encoder", None), "layer", None)
    if layers is None:
        raise CccError("layers can be dropped or frozen only in an encoder like BERT or RoBERTa")
    if needed > len(layers):
        raise CccError(f"{encoder.name_or_path} has only {len(layers)} layers")
    return layers


@contextmanager
def loading_encoder(name: str) -> Iterator[None]:
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise CccError(f"cannot load the encoder {name}: {cause}") from error
