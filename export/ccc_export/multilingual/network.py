"""The ladder over the multilingual encoder, which gives every output of the English model."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ccc_export.ladder.network import HEAD_WIDTH, Head, Rung, Windows, Words, padded, samples
from ccc_export.ladder.states import Tapped
from ccc_export.multilingual.encoder import Encoder
from ccc_export.thread.outputs import ATTRIBUTES, OUTPUTS, output
from ccc_export.thread.pair_head import PairHead

WIDTH = 128

_DROPOUT = 0.2
# Only English teaches δ and sensitivity. Both rise with toxicity, which every language teaches,
# so they start from it, at the English model's slopes.
_SHARE_OF_TOXICITY = {"sensitive": 0.55, "delta": 0.03}
_DELTA_SCALE = 0.05
_SAMPLE = 400


class MultilingualLadder(nn.Module):
    def __init__(self, vocabulary: int, windows: Sequence[Tapped], sources: int) -> None:
        super().__init__()
        taps = samples(windows)
        self.words = Words(vocabulary, WIDTH)
        self.rungs = nn.ModuleList(Rung(tokens, WIDTH) for tokens, _ in taps)
        self.head = Head(taps[-1][1], WIDTH, len(OUTPUTS), _DROPOUT)
        # Where each source's raters draw the line. Only training adds these to the outputs.
        self.offsets = nn.Parameter(torch.zeros(sources, len(OUTPUTS)))
        self.pair = PairHead(len(OUTPUTS) + HEAD_WIDTH)
        self.toxicity_shift = nn.Parameter(torch.tensor(0.0), requires_grad=False)
        mixing = torch.eye(len(OUTPUTS))
        mixing[OUTPUTS.index("delta")] *= _DELTA_SCALE
        for name, share in _SHARE_OF_TOXICITY.items():
            mixing[OUTPUTS.index("s_oc"), OUTPUTS.index(name)] = share
        self.mixing = nn.Parameter(mixing, requires_grad=False)

    def forward(self, windows: Windows) -> Tensor:
        """The posts' embeddings, which begin with the raw outputs, as the English model's do."""
        carried = self.words(windows.ids)
        for rung, states in zip(self.rungs, windows.states, strict=True):
            carried = rung(states, carried, windows.mask)
        features = self.head.features(windows.states[-1], carried, windows.mask)
        return torch.cat([self.head.out(features) @ self.mixing, features], dim=1)

    def named_scores(self, embeddings: Tensor) -> dict[str, Tensor]:
        return {
            "delta": output(embeddings, "delta").clamp(-1, 1),
            "sensitivity": output(embeddings, "sensitive").sigmoid(),
            "toxicity": (output(embeddings, "s_oc") + self.toxicity_shift).sigmoid(),
        } | {name: output(embeddings, name).sigmoid() for name in ATTRIBUTES}


class Tuned(nn.Module):
    """The encoder and the ladder as one network, which reads token ids alone."""

    def __init__(
        self, encoder: Encoder, taps: Sequence[int], windows: Sequence[Tapped], sources: int
    ) -> None:
        super().__init__()
        self.encoder, self.taps = encoder, taps
        sample = [self._with_states(each) for each in windows[:: max(1, len(windows) // _SAMPLE)]]
        self.ladder = MultilingualLadder(encoder.tokenizer.get_vocab_size(), sample, sources)

    def forward(self, windows: Windows) -> Tensor:
        embeddings: Tensor = self.ladder(self.encoder.tapped(windows, self.taps))
        return embeddings

    @torch.no_grad()
    def _with_states(self, window: Tapped) -> Tapped:
        states = self.encoder.tapped(padded([window]), self.taps).states
        return window._replace(states=torch.stack(list(states), dim=2)[0])
