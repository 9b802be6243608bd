"""From a recipe's method to the objective and the network that it trains."""

from collections.abc import Callable

import numpy as np
import torch

from ..attacks.budget import Budget
from ..attacks.setting import Setting
from ..attacks.smoothing import noise_power_for
from ..data.dataset import Dataset
from ..dsp import demodulation
from ..dsp.channel import Channel
from ..dsp.chirps import MOST_UNEXPLAINED, Chirps, fit_chirps, parse_waveform
from ..dsp.power import unit_power
from ..dsp.profile import Profile
from ..dsp.waveform import Waveform
from ..errors import SeiError
from ..models.architectures import architecture_for
from ..models.filterbank import FilterBankShape
from ..models.identifier import Identifier
from ..models.spec import ModelSpec, Rejection
from .adversarial import Adversarial, Noisy, PaperAdversarial
from .agreement import Agreement
from .batches import batches
from .objective import Objective
from .recipe import Recipe
from .standard import Standard
from .synchrony import locked_symbol_period
from .team import Team
from .transmit_side import TransmitSide
from .virtual import PaperVirtual, PlainVirtual


def spec_for(recipe: Recipe, data: Dataset, note: Callable[[str], None]) -> ModelSpec:
    length = data.framing.frame_length
    shape = architecture_for(recipe.architecture, length, recipe.nfft, recipe.depth, recipe.waveform)
    hardened = recipe.psr_db is not None and recipe.defence != "transmit"
    if isinstance(shape, FilterBankShape) and hardened and recipe.coherent and (period := locked_symbol_period(data)):
        note(
            f"All frames share one carrier phase and start on a symbol of {period} samples. The model will rely on "
            "that, and so needs a synchronised receiver; --no-coherent trains a weaker one that does not."
        )
        stride = period * -(-12 // period)
        shape = FilterBankShape(coherent=True, filters=16, stride=stride, span=3, lags=(), depth=3)
    noise = (
        noise_power_for(recipe.psr_db, length) if recipe.method == "smoothing" and recipe.psr_db is not None else None
    )
    return ModelSpec(
        labels=data.labels,
        framing=data.framing,
        architecture=shape,
        masked=recipe.masked,
        remove_offset=recipe.remove_offset,
        rejection=Rejection(false_reject_rate=recipe.false_reject_rate, drift_ppm=recipe.drift_ppm),
        smoothing_noise_power=noise,
        receiver=data.receiver(),
    )


def check_waveform(recipe: Recipe, data: Dataset) -> str | None:
    """Refuses a waveform that the metadata contradicts. Returns any advice on the front end."""
    named = {str(recording.info.get("sei:waveform", "")) for recording, _ in data.by_recording()}
    if recipe.waveform:
        asked = parse_waveform(recipe.waveform)
        if others := [text for text in named if text and parse_waveform(text) != asked]:
            raise SeiError(f"the recordings are not {asked}: their metadata says {others[0]:.80}")
        if _demodulates(unit_power(data.thinned(1 << 18).read()), asked):
            return None
        return (
            f"The recordings do not demodulate as {asked}: check its settings, and that I and Q are not swapped. "
            "Or they are too noisy for it to help."
        )
    if recipe.architecture or recipe.defence == "transmit" or len(named) > 1 or not (waveform := named.pop()):
        return None
    return f"The recordings name their waveform. --waveform {waveform!s:.80} would see finer differences, more slowly."


def _demodulates(frames: torch.Tensor, waveform: Waveform | Chirps) -> bool:
    """Whether a tenth of the frames do."""
    if isinstance(waveform, Chirps):
        return bool(fit_chirps(frames, waveform).unexplained.quantile(0.1) < MOST_UNEXPLAINED)
    points = demodulation.resampled(demodulation.stretches(frames, waveform).flatten(0, 1), waveform.sps)
    return bool(demodulation.synchronise(points, waveform).evm.quantile(0.1) < demodulation.worst_evm(waveform))


def objective_for(
    recipe: Recipe, identifier: Identifier, data: Dataset, pool: Dataset | None, setting: Setting | None, team: Team
) -> Objective:
    """`pool` is the frames that are learned from without labels."""
    rng = np.random.default_rng([recipe.seed, 1, team.rank])
    if setting and recipe.defence != "transmit":
        raise SeiError("a preset, a waveform and profiles are for --defence transmit only")
    if pool is not None:
        unlabelled = batches(pool, recipe.batch_size, rng)
        if recipe.variant == "default":
            return Agreement(unlabelled, data, recipe.batch_size, team, rng)
        return (PaperVirtual if recipe.variant == "paper" else PlainVirtual)(unlabelled, may_crop=recipe.augment)
    if recipe.psr_db is None:
        return Standard(may_crop=recipe.augment)
    if identifier.spec.smoothing_noise_power:
        return Noisy(identifier.spec.smoothing_noise_power, rng)
    if recipe.defence == "transmit":
        if identifier.spec.architecture.name == "dechirping":
            raise SeiError("--defence transmit simulates the emitters, and the simulator does not know LoRa")
        return TransmitSide(identifier, setting or _recorded_setting(data), recipe.psr_db, rng)
    if recipe.defence == "paper":
        return PaperAdversarial(Budget(psr_db=recipe.psr_db, norm="linf"))
    return Adversarial(Budget(psr_db=recipe.psr_db), recipe.attack_steps)


def _recorded_setting(data: Dataset) -> Setting:
    """What `sei simulate` wrote of its waveform, channel and emitters."""
    infos = [recording.info for recording in data.recordings]
    if not all({"sei:waveform", "sei:profile", "sei:simulation"} <= info.keys() for info in infos):
        raise SeiError(
            "--defence transmit simulates the emitters: give --preset, or --waveform and a --profile for each"
        )
    profiles = {profile.name: profile for profile in (Profile(**info["sei:profile"]) for info in infos)}
    return Setting(Waveform.parse(infos[0]["sei:waveform"]), Channel(**infos[0]["sei:simulation"]["channel"]), profiles)
