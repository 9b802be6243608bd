"""Projected gradient ascent on frames of unit power. PGD and C&W differ only in their margin."""

import math

import numpy as np
import torch

from ..dsp.power import unit_power
from .budget import Budget
from .goal import Goal, Model

CLEARANCE = 1e-3  # a margin that rounding cannot undo
_MOMENTUM = 0.5
_SETTLED = 0.01


def ascend(
    model: Model,
    frames: torch.Tensor,
    goal: Goal,
    budget: Budget,
    *,
    steps: int,
    restarts: int,
    soft: bool,
    rng: np.random.Generator,
    stop_early: bool = True,
) -> torch.Tensor:
    """The best perturbation found for each frame. Unless told otherwise, a frame leaves once it has fallen or settled.

    The first run starts from the frame itself, so that its first step is FGSM. Restarts begin at random.
    """
    best, best_margin = torch.zeros_like(frames), frames.real.new_full((len(frames),), -torch.inf)
    enough = CLEARANCE if stop_early else math.inf
    for restart in range(1 + restarts):
        rows = (best_margin <= enough).nonzero()[:, 0]
        delta = budget.noise(frames[rows], rng) * (restart > 0)
        velocity = torch.zeros_like(delta)
        for step in range(steps + 1):
            if len(rows) == 0:
                break
            if step < steps:
                gradient, logits = goal[rows].slope(model, frames[rows] + delta, soft)
            else:
                with torch.no_grad():
                    logits = model(frames[rows] + delta)
            margin = goal[rows].margin(logits)
            better = margin > best_margin[rows]
            best[rows[better]], best_margin[rows[better]] = delta[better], margin[better]
            going = margin <= enough
            if stop_early and 0 < step < steps:
                going &= ~_at_the_top(gradient, delta, margin, budget)
            if not going.all():
                rows, delta, velocity, gradient = rows[going], delta[going], velocity[going], gradient[going]
            if step < steps and len(rows):
                velocity = unit_power(gradient).add_(velocity, alpha=_MOMENTUM)
                # Long steps cross the budget's ball at once, and short ones settle on its surface.
                size = 0.05 + 0.95 * (1 + math.cos(math.pi * step / steps)) / 2
                delta = budget.project(delta.add_(budget.fill(velocity), alpha=size))
    return best


def _at_the_top(gradient: torch.Tensor, delta: torch.Tensor, margin: torch.Tensor, budget: Budget) -> torch.Tensor:
    """Whether, to first order, no point of the budget adds anything to speak of, beside the gain or what is lacking."""
    slope = torch.view_as_real(gradient).flatten(1)
    most, now = (torch.linalg.vecdot(slope, torch.view_as_real(x).flatten(1)) for x in (budget.fill(gradient), delta))
    return most - now < _SETTLED * torch.minimum(most, -margin)
