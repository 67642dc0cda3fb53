"""The whole model: sentences, then the post, then the post under its parent."""

from collections.abc import Sequence
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from ccc_core.model.manifest import Windows
from ccc_core.model.sentence_reader import read_sentences
from ccc_core.model.windows import WindowCutter
from ccc_export.model.encoder import SentenceEncoder
from ccc_export.model.heads import PairHead, PostHead
from ccc_export.progress import with_progress

_POSTS_AT_ONCE = 32


class Network(nn.Module):
    def __init__(self, encoder: Any, tokenizer: Tokenizer, windows: Windows) -> None:
        super().__init__()
        self.sentence, self.post, self.pair = SentenceEncoder(encoder), PostHead(), PairHead()
        self.tokenizer = tokenizer
        self.cutter = WindowCutter(tokenizer.to_str().encode(), windows)

    @torch.no_grad()
    def embed(self, texts: Sequence[str]) -> dict[str, Tensor]:
        """The embeddings of each text's sentences, on the CPU."""
        distinct, found = list(dict.fromkeys(texts)), dict[str, Tensor]()
        for start in with_progress(range(0, len(distinct), _POSTS_AT_ONCE), "reading"):
            batch = distinct[start : start + _POSTS_AT_ONCE]
            posts = [read_sentences(self.cutter, text)[0] for text in batch]
            embeddings = self.sentence([each.ids for post in posts for each in post]).cpu()
            found |= zip(batch, embeddings.split(list(map(len, posts))), strict=True)
        return found
