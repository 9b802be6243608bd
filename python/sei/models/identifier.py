"""The Identifier: one differentiable module from complex frames to logits, and its file."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import nn

from .. import tensor_file
from ..dsp.bispectrum import Bispectrum
from ..dsp.framing import Framing
from ..dsp.offset import without_offset
from ..dsp.power import holds_signal
from ..errors import SeiError, within
from ..files import PathLike
from .bispectrum_cnn import BispectrumCNN, log_images
from .devices import find_device
from .gallery import Gallery, Looks
from .spec import ModelSpec
from .verdicts import MOST_NOVELTY, Verdicts, log_softmax

FORMAT_VERSION = 1
Outputs = tuple[torch.Tensor, torch.Tensor]  # features and logits


class Identifier(nn.Module):
    """complex64 (batch, frame_length), at any scale -> float32 logits (batch, labels)."""

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__()
        self.spec = spec
        self.network = spec.architecture.build(len(spec.trained_labels or spec.labels), spec.framing.frame_length)
        self.gallery: Gallery | None = None  # until it has one, it calls nothing unknown
        self.seen: dict[str, np.ndarray] = {}  # the digests of its `training` and `validation` frames

    @classmethod
    def load(cls, path: PathLike) -> Identifier:
        """The model in `path`, in eval mode, on the CPU."""
        spec, tensors = tensor_file.read(path, "model", FORMAT_VERSION)

        def taken(prefix: str) -> dict[str, torch.Tensor]:
            return {name.removeprefix(prefix): tensors.pop(name) for name in list(tensors) if name.startswith(prefix)}

        try:
            with torch.random.fork_rng(devices=[]):
                identifier = cls(ModelSpec(**spec))
            identifier.seen = {name: digests.numpy() for name, digests in taken("seen.").items()}
            if stored := taken("gallery."):
                identifier.gallery = Gallery.of(stored)
                clear = identifier.spec.clear
                if not identifier.gallery.fits(
                    len(identifier.labels), identifier.network.width, clear.stop - clear.start
                ):
                    raise RuntimeError
            identifier.load_state_dict(tensors)
        except SeiError as error:
            raise SeiError(f"model {path}: {error}") from None
        except (RuntimeError, LookupError, TypeError):
            raise SeiError(f"model {path} is damaged: its weights do not fit its architecture") from None
        return identifier.eval()

    @classmethod
    def of(cls, model: PathLike | Identifier, device: str | None = None) -> Identifier:
        """A model by its path, or already loaded. It moves only if a `device` is named."""
        identifier = model.eval() if isinstance(model, Identifier) else cls.load(model)
        return identifier.to(find_device(device)) if device else identifier

    def save(self, path: PathLike) -> None:
        tensors = self.state_dict() | {f"seen.{name}": torch.tensor(digests) for name, digests in self.seen.items()}
        tensors |= {f"gallery.{name}": t for name, t in (self.gallery.tensors() if self.gallery else {}).items()}
        tensor_file.write(path, "model", FORMAT_VERSION, self.spec.model_dump_json(), tensors)

    def rejecting(self, false_reject_rate: float | None) -> Identifier:
        """One with the same weights that calls this share of known emitters' frames unknown. None is no change."""
        if false_reject_rate is None:
            return self
        other, rate = copy.copy(self), within("the false-reject rate", false_reject_rate, 0, 0.5)
        other.spec = self.spec.replace(rejection=self.spec.rejection.replace(false_reject_rate=rate))
        return other

    @property
    def labels(self) -> list[str]:
        return list(self.spec.labels)

    @property
    def framing(self) -> Framing:
        return self.spec.framing

    @property
    def frame_length(self) -> int:
        return self.framing.frame_length

    @property
    def sample_rate(self) -> float | None:
        return self.framing.sample_rate

    @property
    def bispectrum(self) -> Bispectrum:
        """The settings of the images that a bispectrum model takes."""
        if not isinstance(self.network, BispectrumCNN):
            raise SeiError(f"a {self.spec.architecture.name} model takes frames, not bispectrum images")
        if self.spec.masked or self.spec.remove_offset:
            raise SeiError("a model that masks samples or removes the offset takes frames, not bispectrum images")
        return self.network.bispectrum

    @property
    def device(self) -> torch.device:
        return self.network.classifier.weight.device

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        return self._logits(*self.network(self.prepared(frames))) / self.spec.temperature

    def embed(self, frames: torch.Tensor) -> torch.Tensor:
        """What the network's last layer sees."""
        return self.network.embedding(self.network(self.prepared(frames))[0])

    def strangeness(self, frames: torch.Tensor, label: int) -> torch.Tensor:
        """A differentiable score that rises with the novelty that the frames would have under this label."""
        features, logits = self.network(self.prepared(frames))
        logits = self._logits(features, logits)
        lead = logits[:, label] - logits.index_fill(1, logits.new_tensor([label], dtype=torch.long), -torch.inf).amax(1)
        return self.gallery.strangeness(self.unmasked(frames), features, lead, label) if self.gallery else -lead

    def prepared(self, frames: torch.Tensor | np.ndarray) -> torch.Tensor:
        """The frames as the network takes them."""
        frames = self.checked(frames)
        for start, stop in self.spec.masked:
            frames = frames.index_fill(1, torch.arange(start, stop, device=frames.device), 0)
        return without_offset(frames) if self.spec.remove_offset else frames

    def unmasked(self, frames: torch.Tensor | np.ndarray) -> torch.Tensor:
        """What the lines are read from. They find the carrier themselves, and more exactly than `prepared` can."""
        return self.checked(frames)[:, self.spec.clear]

    def _logits(self, features: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        """From the network's outputs to the labels'. An enrolled emitter competes with them all by its cloud."""
        if not self.spec.trained_labels:
            return logits
        outputs = torch.tensor(self.spec.outputs, device=logits.device)
        enrolled, logits = outputs < 0, logits[:, outputs]
        if self.gallery is None or not enrolled.any():
            return logits
        densities = self.gallery.features.log_densities(self.gallery.projected(features)) * self.spec.temperature
        if enrolled.all():
            return densities
        level = logits[:, ~enrolled].amax(1, keepdim=True) - densities[:, ~enrolled].amax(1, keepdim=True)
        return torch.where(enrolled, densities + level, logits)

    def indices(self, labels: Any) -> torch.Tensor:
        """A label, a list of labels, or indices already -> a flat tensor of indices into `labels`."""
        names = [labels] if isinstance(labels, str) else labels.tolist() if isinstance(labels, np.ndarray) else labels
        if isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
            if unknown := set(names) - set(self.labels):
                raise SeiError(f"the model has no label {min(unknown)!r}; it has {', '.join(self.labels):.200}")
            names = [self.spec.labels.index(name) for name in names]
        indices = torch.as_tensor(names).reshape(-1).long().cpu()
        if not ((indices >= 0) & (indices < len(self.labels))).all():
            raise SeiError(f"a label's index must be from 0 to {len(self.labels) - 1}")
        return indices

    def checked(self, frames: torch.Tensor | np.ndarray) -> torch.Tensor:
        """The frames as complex64 on the model's device."""
        frames = torch.as_tensor(frames)
        if frames.ndim != 2 or frames.shape[1] != self.frame_length or not frames.is_complex():
            raise SeiError(
                f"the model takes complex frames shaped (batch, {self.frame_length}), "
                f"not {frames.dtype} shaped {tuple(frames.shape)}"
            )
        return frames.to(self.device, torch.complex64).resolve_conj()

    def judge(self, frames: torch.Tensor | np.ndarray, rough: bool = False) -> Verdicts:
        """Verdicts on any number of frames. `sei identify` and the sink come here, and allow `rough` arithmetic."""
        return self._verdicts(*self.looks(frames, rough))

    def judge_images(self, images: torch.Tensor | np.ndarray) -> Verdicts:
        """The same from a bispectrum model's flat images."""
        squares = torch.as_tensor(images).view(-1, self.bispectrum.nfft, self.bispectrum.nfft)
        batches = self._batches(squares, lambda batch: log_images(batch.to(self.device)), self.network.from_inputs)
        return self._verdicts(*self._gathered(batches))

    def looks(self, frames: torch.Tensor | np.ndarray, rough: bool = False) -> tuple[Looks, np.ndarray]:
        """What the gallery judges by, and which frames are valid."""
        return self._gathered(
            self._batches(torch.as_tensor(frames), self.prepared, self.network.roughly if rough else self.network)
        )

    @torch.no_grad()
    def _batches(
        self,
        rows: torch.Tensor,
        prepare: Callable[[torch.Tensor], torch.Tensor],
        run: Callable[[torch.Tensor], Outputs],
    ) -> Iterator[tuple[Looks, np.ndarray]]:
        at_once = self.network.samples_at_once if self.device.type == "cpu" else 1 << 20
        for batch in rows.split(max(1, at_once // self.frame_length)):
            features, logits = run(inputs := prepare(batch))
            given, seen, scores = (t.detach().cpu().numpy() for t in (inputs, features, self._logits(features, logits)))
            valid = holds_signal(given if inputs.is_complex() else batch.flatten(1).cpu().numpy())
            valid &= np.isfinite(scores.sum(1))
            scores[~valid], seen[~valid] = 0, 0
            if self.gallery is None:
                yield Looks(seen, seen[:, :0], scores), valid
            else:
                yield self.gallery.looks(self.unmasked(batch) if inputs.is_complex() else batch, seen, scores), valid

    @staticmethod
    def _gathered(batches: Iterator[tuple[Looks, np.ndarray]]) -> tuple[Looks, np.ndarray]:
        *columns, valid = map(np.concatenate, zip(*((*vars(looks).values(), ok) for looks, ok in batches), strict=True))
        return Looks(*columns), valid

    def _verdicts(self, looks: Looks, valid: np.ndarray) -> Verdicts:
        novelty = self.gallery.novelty(looks) if self.gallery else np.zeros(len(valid))
        logits = log_softmax(looks.logits / np.float32(self.spec.temperature))
        logits[~valid], novelty[~valid] = 0, MOST_NOVELTY
        return Verdicts(self.labels, logits, valid, np.fmin(novelty, MOST_NOVELTY), self.spec.rejection)
