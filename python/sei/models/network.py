"""What the Identifier asks of a network."""

import torch
from torch import nn

from ..dsp.power import unit_power


class Network(nn.Module):
    """Complex frames of any scale -> features -> an embedding -> logits."""

    classifier: nn.Linear
    width: int  # of the features. They are taken early enough to show how a stranger differs
    rotated_in_training = False  # for one that sees the carrier phase and must learn to ignore it
    shortest = 1  # the fewest samples that it takes; semi-supervised training shows it parts of frames
    fast = False  # whether it keeps up with a radio, on a CPU
    uses_lines = True  # whether spectral lines help to tell a stranger
    sitters = 600  # the frames of each emitter that its gallery is made from
    samples_at_once = 1 << 15  # on a CPU, so that the activations fit the cache

    def features(self, frames: torch.Tensor) -> torch.Tensor:
        """Frames at unit power -> (batch, width)."""
        raise NotImplementedError

    def embedding(self, features: torch.Tensor) -> torch.Tensor:
        """What the last layer sees."""
        return features

    def forward(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The features and the logits."""
        features = self.features(unit_power(frames))
        return features, self.classifier(self.embedding(features))

    def roughly(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """`forward` without gradients, in less precision where that is faster and all but never changes a decision."""
        return self(frames)

    def inputs(self, frames: torch.Tensor) -> torch.Tensor:
        """The real tensor that virtual adversarial training perturbs: I and Q at unit power, or an image."""
        return torch.view_as_real(unit_power(frames))

    def from_inputs(self, inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The rest of `forward`."""
        return self(torch.view_as_complex(inputs))

    def crop_length(self, frame_length: int) -> int:
        """The part of a frame that it can be trained on, and still do well on the whole."""
        return frame_length

    @torch.no_grad()
    def reorder(self, outputs: list[int]) -> None:
        """Make logit n what logit `outputs[n]` was."""
        for network in self.modules():
            for weights in network.classifier.parameters() if isinstance(network, Network) else ():
                weights.copy_(weights[outputs])

    def matrices(self) -> list[torch.Tensor]:
        """The hidden weights that train best by orthogonalised steps."""
        return []
