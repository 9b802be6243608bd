"""Identifying, through the flowgraph and the library. Every frame is classified, and judged for novelty."""

import time

import numpy as np
import torch
from gnuradio import blocks, gr, sei
from material import received, resnet, sized, trained, unsynced
from timing import REPEATS, looped, report, seconds

_SAMPLES = 1 << 24


def _flowgraph(identifier: sei.Identifier, source: list, **framing: object) -> float:
    """Frames a second once it is under way, from a looped file to published decisions."""
    top, sink, rates = gr.top_block(), sei.identifier_sink(identifier), []
    top.connect(*(chain := [*source, sei.framer(model=identifier, **framing), sink]))
    top.msg_connect(sink, "decisions", blocks.message_debug(), "store")
    top.start()
    for _ in range(1 + REPEATS):
        began, before = time.perf_counter(), sink.stats()["frames"]
        time.sleep(1)
        rates.append((sink.stats()["frames"] - before) / (time.perf_counter() - began))
    top.stop()
    top.wait()
    assert chain[-1].stats()["dropped"] == 0
    return float(np.median(rates[1:]))


@torch.inference_mode()
def _bare(call: object, frames: torch.Tensor) -> float:
    """In the best batch size."""
    sizes = [size for size in (16, 64, 256, 1024, 4096, 16384) if size <= len(frames)]
    return max(len(frames) / seconds(lambda size=size: [call(batch) for batch in frames.split(size)]) for size in sizes)


def _compare(case: str, length: int, emitters: int, waveform: str | None = None) -> None:
    identifier, count = sized(length, emitters, waveform), _SAMPLES // length
    samples, peer = received(count * length), resnet(length, emitters)
    frames = torch.from_numpy(samples).view(count, length)
    # In turns, because a shared machine's speed changes from one second to the next.
    turns = [(_flowgraph(identifier, looped(samples, 0)[:1]), _bare(identifier, frames)) for _ in range(REPEATS)]
    flowing, bare = sorted(turns, key=lambda pair: pair[0] / pair[1])[REPEATS // 2]
    report(f"file > framer > sink, {case}", flowing, *peer)
    report("  the same", flowing, "identifier(frames)", bare, "frames/s")
    report(
        "  the same",
        flowing,
        "judge(frames, rough=True)",
        _bare(lambda x: identifier.judge(x, True), frames),
        "frames/s",
    )
    if (length, waveform) == (1000, None):
        report("  with a stock head block too", _flowgraph(identifier, looped(samples, 1 << 62)), *peer)
    report("  identifier(frames)", bare, *peer)


def live() -> None:
    most = torch.get_num_threads()
    for length, emitters, threads in [
        (1000, 20, most),
        (1000, 20, 1),
        (128, 2, most),
        (4096, 50, most),
        (16384, 200, most),
    ]:
        torch.set_num_threads(threads)
        _compare(f"{length} samples, {emitters} emitters, {threads} threads", length, emitters)
    torch.set_num_threads(most)


def waveform() -> None:
    _compare("--waveform, 1000 samples", 1000, 20, "qpsk")


def bursts() -> None:
    """Each burst is a frame and a decision."""
    for length, count in [(256, 20_000), (2048, 2500)]:
        samples = received(count * 3 * length).reshape(count, -1)
        samples[:, :length] *= 0.01
        samples[:, 2 * length - 16 :] *= 0.01
        rate = _flowgraph(sized(length, 20), looped(samples, 0)[:1], trigger="burst", threshold_db=15)
        report(f"file > burst framer > sink, {length} samples", rate, *resnet(length, 20))


def precision() -> None:
    identifier, frames = sei.Identifier.load(trained()), sei.Dataset.open(unsynced(2, 1000)).read()
    exact, rough = identifier.judge(frames), identifier.judge(frames, rough=True)
    same = [np.mean(exact.best == rough.best), np.mean(exact.unknown == rough.unknown)]
    print(
        f"Unchanged by rough arithmetic, of {len(frames)} frames: {same[0]:.3%} of labels, {same[1]:.3%} of rejections."
    )
