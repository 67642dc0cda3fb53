"""Exports self-attention as ONNX Runtime's one fused operator.

Its optimiser looks for attention by pattern, and silently finds none in what current
transformers traces to. Naming the operator outright cannot miss.
"""

from typing import Any

import torch
from torch import Tensor, nn

# These share BERT's plain attention. Any other encoder is exported unfused.
_FUSABLE = {"bert", "roberta", "xlm-roberta", "electra", "camembert"}


class _Operator(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, tokens: Tensor, *operands: Any) -> Tensor:
        # Tracing needs only the shape. The export gate checks the real operator's values.
        return tokens.clone()

    @staticmethod
    def symbolic(graph: Any, tokens: Any, weight: Any, bias: Any, heads: int) -> Any:
        node = graph.op("com.microsoft::Attention", tokens, weight, bias, num_heads_i=heads)
        return node.setType(tokens.type())


class FusedAttention(nn.Module):
    def __init__(self, plain: Any) -> None:
        super().__init__()
        projections = (plain.query, plain.key, plain.value)
        self.weight = nn.Parameter(torch.cat([each.weight for each in projections]).T.contiguous())
        self.bias = nn.Parameter(torch.cat([each.bias for each in projections]))
        self.heads = plain.num_attention_heads

    def forward(self, tokens: Tensor, *_: Any, **__: Any) -> tuple[Tensor, None]:
        operands = (self.weight, self.bias, self.heads)
        return _Operator.apply(tokens, *operands), None  # type: ignore[no-untyped-call]


def fuse_attention(encoder: Any) -> None:
    """Replace the encoder's attention in place, which leaves it fit only for tracing."""
    for layer in encoder.encoder.layer if encoder.config.model_type in _FUSABLE else ():
        layer.attention.self = FusedAttention(layer.attention.self)
