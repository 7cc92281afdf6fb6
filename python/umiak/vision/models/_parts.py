"""Layers that several of the networks have."""

from __future__ import annotations

from ... import nn


def dropout(p: float) -> nn.Layer:
    """The dropout that the published weights were trained with, which scales in evaluation."""
    return nn.Dropout(p, mode="downscale_in_infer")


def uniform_linear(inputs: int, outputs: int, bound: float) -> nn.Layer:
    """A linear layer whose weights start within the bound."""
    return nn.Linear(inputs, outputs, nn.initializer.Uniform(-bound, bound))
