"""Where bfloat16 pays in training."""

import torch

from ..dsp.lanes import CPU_FEATURES
from ..models.bispectrum_cnn import BispectrumCNN
from ..models.network import Network
from ..models.resnet import ResNet18
from .recipe import Recipe


def mixes_precision(recipe: Recipe, network: Network, device: torch.device) -> bool:
    """By default, for the large networks on hardware that has it.

    bfloat16 rounds at about -55 dB. A perturbation on a signal survives that, as it does the receiver's noise. The
    difference between two passes, which virtual adversarial training goes by, does not.
    """
    if recipe.precision != "auto":
        return recipe.precision == "bfloat16"
    if recipe.method not in ("standard", "at") or not isinstance(network, ResNet18 | BispectrumCNN):
        return False
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return "+avx512bf16" in CPU_FEATURES
