"""BERT's choice scores, computing only what reaches them.

The head reads the first token alone, so the last layer needs one query a row and no feed-forward pass
over the other tokens: half the work of a 2-layer model. Earlier layers skip padding outside attention.
Scores and gradients are those of `BertForMultipleChoice`, whose own modules and weights are used.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from leaklab.models.batches import Batch


def applies_to(model: Any) -> bool:
    kind = type(model)
    is_stock = kind.__name__ == "BertForMultipleChoice" and kind.__module__.startswith("transformers.models")
    return is_stock and not model.config.is_decoder


def scores(model: Any, batch: Batch) -> Tensor:
    """One score for each row of the batch."""
    rows, length = batch.real.shape
    slots = batch.real.flatten().nonzero().squeeze(1)
    # Padding repeats the token before it; attention masks it, so its value is never used.
    nearest = batch.real.flatten().cumsum(0) - 1

    def padded(packed: Tensor) -> Tensor:
        return packed.index_select(0, nearest).view(rows, length, -1)

    hidden, occurrences = _distinct_embeddings(model.bert.embeddings, batch, slots)
    *early, last = model.bert.encoder.layer
    for layer in early:
        own = layer.attention.self
        sources = nearest if occurrences is None else occurrences[nearest]
        query, key, value = (
            project(hidden).index_select(0, sources).view(rows, length, own.num_attention_heads, -1)
            for project in (own.query, own.key, own.value)
        )
        attended = functional.scaled_dot_product_attention(
            query.transpose(1, 2),
            key.transpose(1, 2),
            value.transpose(1, 2),
            attn_mask=batch.real[:, None, None, :],
            dropout_p=own.dropout.p if own.training else 0.0,
        )
        attended = attended.transpose(1, 2).reshape(rows * length, -1).index_select(0, slots)
        residual = hidden if occurrences is None else hidden.index_select(0, occurrences)
        hidden, occurrences = _finish_layer(layer, attended, residual), None

    states = padded(hidden if occurrences is None else hidden.index_select(0, occurrences))
    attended = _attend_from_first_token(last.attention.self, states, batch.real)
    first = _finish_layer(last, attended, states[:, 0])
    result: Tensor = model.classifier(model.dropout(model.bert.pooler(first[:, None])))
    return result.squeeze(1)


def _distinct_embeddings(embeddings: Any, batch: Batch, slots: Tensor) -> tuple[Tensor, Tensor | None]:
    """Embed each distinct (token, position, type) once, and say which one each real token is.

    An item's rows repeat its question, so most are repeats. Dropout makes every one distinct.
    """
    length = batch.real.shape[1]
    codes = (batch.tokens.flatten()[slots] * length + slots % length) * 2
    codes = codes + batch.in_second_segment.flatten()[slots]
    occurrences = None
    if not (embeddings.training and embeddings.dropout.p > 0):
        codes, occurrences = codes.unique(return_inverse=True)
    summed = (
        embeddings.word_embeddings(codes // (2 * length))
        + embeddings.token_type_embeddings(codes % 2 % embeddings.token_type_embeddings.num_embeddings)
        + embeddings.position_embeddings(codes // 2 % length)
    )
    return embeddings.dropout(embeddings.LayerNorm(summed)), occurrences


def _attend_from_first_token(own: Any, states: Tensor, real: Tensor) -> Tensor:
    """With one query a row it is cheaper to pull that query back through the key weights, and to project
    values after mixing, than to project every token. The key bias shifts all logits alike and drops out."""
    heads, width = own.num_attention_heads, states.shape[-1]
    query = own.query(states[:, 0]).view(len(states), heads, -1) * own.attention_head_size**-0.5
    pulled_back = torch.einsum("rhd,hdw->rhw", query, own.key.weight.view(heads, -1, width))
    logits = (states @ pulled_back.transpose(1, 2)).transpose(1, 2)
    weights = own.dropout(logits.masked_fill(~real[:, None], -torch.inf).softmax(-1))
    values = torch.einsum("rhw,hdw->rhd", weights @ states, own.value.weight.view(heads, -1, width))
    attended: Tensor = values + weights.sum(-1, keepdim=True) * own.value.bias.view(heads, -1)
    return attended.flatten(1)


def _finish_layer(layer: Any, attended: Tensor, residual: Tensor) -> Tensor:
    mixed = layer.attention.output(attended, residual)
    result: Tensor = layer.output(layer.intermediate(mixed), mixed)
    return result
