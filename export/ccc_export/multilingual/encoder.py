"""The pretrained encoder: pruned, tuned under the ladder, and then turned to int8."""

from collections.abc import Mapping, Sequence
from typing import Self

import onnx
import torch
from torch import Tensor, nn

from ccc_core.errors import CccError
from ccc_export.ladder.network import Windows
from ccc_export.ladder.states import layer_inputs
from ccc_export.multilingual.recipe import MultilingualRecipe
from ccc_export.multilingual.vocabulary import prune
from ccc_export.packaging.graph import to_int8, to_onnx
from ccc_export.training.batches import fast_precision
from ccc_export.training.network import Bertr
from ccc_export.training.recipe import Recipe

LAST_STATES = "states"


class Encoder(Bertr):
    """It has no head, and gives its tokens' states."""

    @classmethod
    def pruned(cls, recipe: MultilingualRecipe, texts: Mapping[str, Sequence[str]]) -> Self:
        """`texts`, by language, help choose the vocabulary."""
        model = cls.pretrained(Recipe(encoder=recipe.encoder, max_tokens=recipe.max_tokens))
        layers = model.encoder.encoder.layer
        if max(recipe.taps) > len(layers):
            raise CccError(f"{recipe.encoder} has only {len(layers)} layers to tap")
        model.tokenizer, kept = prune(model.tokenizer, recipe.vocabulary, recipe.languages, texts)
        table = model.encoder.get_input_embeddings().weight[kept]
        model.encoder.set_input_embeddings(nn.Embedding.from_pretrained(table))  # type: ignore[no-untyped-call]
        # The lower layers keep the languages aligned, which is all that an untaught one has.
        model.requires_grad_(False)
        layers[recipe.frozen_layers :].requires_grad_(True)
        return model

    def read_out(self, tokens: Tensor, mask: Tensor) -> Tensor:
        return tokens

    def graph_outputs(self, outputs: Tensor) -> dict[str, Tensor]:
        return {LAST_STATES: outputs}

    def tapped(self, windows: Windows, taps: Sequence[int]) -> Windows:
        assert windows.mask is not None
        with fast_precision(windows.ids.device):
            found = self.encoder(windows.ids, windows.mask[..., 0], output_hidden_states=True)
        return windows._replace(states=[found.hidden_states[layer].float() for layer in taps])

    @torch.no_grad()
    def in_int8(self) -> bytes:
        graph = onnx.load_from_string(to_int8(to_onnx(self.eval())))
        # The exporter takes every output for one score of each row.
        graph.graph.output[0].type.tensor_type.ClearField("shape")
        return bytes(graph.SerializeToString())


def tap_names(model: bytes, taps: Sequence[int]) -> list[str]:
    states = [*layer_inputs(onnx.load_from_string(model).graph), LAST_STATES]
    return [states[layer] for layer in taps]
