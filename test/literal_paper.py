"""The paper's equations, one pixel or one layer at a time, with nothing shared or rearranged."""

import numpy as np
import torch
import torchvision
from torch.nn import functional as F


def similarity(reference, query):
    """Equation 1. [pixels, C] features -> [reference pixels, query pixels]."""
    unit = [[x / np.linalg.norm(x) for x in features] for features in (reference, query)]
    return np.array([[(p @ q + 1) / 2 for q in unit[1]] for p in unit[0]])


def match(reference, query, foreground, k=None):
    """Equation 2, the reference-wise top K, and the query-wise maximum: [2, query pixels]."""
    results = []
    for mask in 1 - foreground, foreground:
        scores = similarity(reference, query) * mask[:, None]
        for row in scores if k else []:
            row[row < sorted(row, reverse=True)[:k][-1]] = row.min()
        results.append(scores.max(0))
    return np.array(results)


def aggregate(foregrounds):
    """Soft aggregation of [objects, ...] probabilities; the background comes first."""
    every = np.clip([(1 - foregrounds).min(0), *foregrounds], 1e-7, 1 - 1e-7)
    odds = every / (1 - every)
    return odds / odds.sum(0)


@torch.no_grad()
def track(checkpoint, frames, labels, k=4):
    """Yield the aggregated probabilities of each later frame, whose sides are multiples of 16."""
    weights = {name[4:]: tensor for name, tensor in torch.load(checkpoint).items()}
    backbone = torchvision.models.densenet121().features[:9].eval()
    backbone.load_state_dict({name: weights[f"encoder.{name}"] for name in backbone.state_dict()})

    def conv(name, x, stride=1):
        weight = weights[f"{name}.conv.weight"]
        return F.conv2d(x, weight, weights[f"{name}.conv.bias"], stride, weight.shape[2] // 2)

    def encode(frame):
        x = torch.tensor(frame).permute(2, 0, 1)[None] / 255
        s4 = backbone[:5]((x - weights["encoder.mean"]) / weights["encoder.std"])
        s8 = backbone[5:7](s4)
        s16 = backbone[7:](s8)
        return conv("matcher.conv", s16)[0].flatten(1).T.numpy(), (s16, s8, s4)

    def cells(mask):
        return F.avg_pool2d(torch.tensor(mask)[None], 16).flatten().numpy()

    y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in labels.shape), indexing="ij")
    givens = [(labels == label).astype(np.float32) for label in np.unique(labels)[1:]]
    histories = [[given] * 3 for given in givens]
    first_key = previous_key = encode(frames[0])[0]
    for frame in frames[1:]:
        key, levels = encode(frame)
        foregrounds = []
        for given, history in zip(givens, histories, strict=True):
            planes = [plane for mask in history for plane in (1 - mask, mask)]
            position = torch.tensor(np.array([*planes, y, x, np.hypot(y, x)], np.float32))[None]
            for index in 1, 2, 3:
                position = conv(f"mask_embedder.conv{index}", position, 2).relu()
            position = conv("mask_embedder.conv4", position, 2)
            scores = [
                match(first_key, key, cells(given)),
                match(previous_key, key, cells(history[0]), k),
            ]
            scores = torch.tensor(np.array(scores, np.float32)).view(1, 4, *position.shape[2:])
            state = torch.cat([scores, position], 1)
            for index, (level, stride) in enumerate(zip(levels, (2, 2, 4), strict=True), 1):
                skip = conv(f"decoder.conv{index}", level).relu()
                state = conv(f"decoder.blend{index}", torch.cat([skip, state], 1)).relu()
                up = [weights[f"decoder.deconv{index}.deconv.{p}"] for p in ("weight", "bias")]
                state = F.conv_transpose2d(state, *up, stride, 1)
            foregrounds.append(state.double().softmax(1)[0, 1].numpy())
        probabilities = aggregate(np.array(foregrounds)).astype(np.float32)
        histories = [[p, *old[:2]] for p, old in zip(probabilities[1:], histories, strict=True)]
        previous_key = key
        yield probabilities
