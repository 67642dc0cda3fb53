import pytest
import torch
from transformers import AutoModel, BertConfig, RobertaConfig

from ccc_export.model.encoder import OUTPUTS, SentenceEncoder
from ccc_export.model.heads import PostHead
from ccc_export.model.words import WORDED

SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": 40}


@pytest.mark.parametrize("attention", ["eager", "sdpa"])
@pytest.mark.parametrize("config", [BertConfig, RobertaConfig])
@torch.no_grad()
def test_packed_sentences_equal_lone_ones(config, attention):
    torch.manual_seed(0)
    wide = config(**SIZES, intermediate_size=64, initializer_range=0.3)
    model = SentenceEncoder(AutoModel.from_config(wide, attn_implementation=attention)).eval()
    sentences = [torch.randint(4, 40, [length]).tolist() for length in (3, 40, 2, 30, 21, 70)]
    means = [model.encoder(torch.tensor([ids])).last_hidden_state.mean(1) for ids in sentences]
    packed = model(sentences)[:, : len(OUTPUTS)]
    torch.testing.assert_close(packed, model.head(torch.cat(means)), atol=1e-4, rtol=0)


def sentence(**logits):
    return [*(logits.get(name, -6.0) for name in OUTPUTS), 2, *[0] * (len(WORDED) + 1)]


def test_calm_sentences_cannot_dilute_an_abusive_one():
    head = PostHead()
    # As calibration might leave it: the mean of the sentences is all that counts.
    head.linear.weight[0] = head.linear.weight[0].roll(len(OUTPUTS))
    found = head(torch.tensor([sentence(abuse=2), *[sentence()] * 40]))
    assert found["abuse"].item() == pytest.approx(torch.tensor(2.0).sigmoid().item())
    assert (found["offends"] > 0.5).tolist() == [True] + [False] * 40


def test_a_wish_to_die_is_no_threat_but_excuses_no_other_sentence():
    at_risk = sentence(self_harm=4, threat=4, abuse=4)
    alone = PostHead()(torch.tensor([at_risk]))
    assert max(alone["abuse"], alone["threat"]) < 0.1 < 0.9 < alone["self_harm"]
    assert PostHead()(torch.tensor([at_risk, sentence(threat=4)]))["abuse"] > 0.9
