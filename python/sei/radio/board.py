"""What each receiver has said lately, and what they say together."""

import time
from collections import Counter, deque
from dataclasses import dataclass, field
from typing import Any

from .feed import STALE_SECONDS

_WINDOW_SECONDS = 1.0


@dataclass
class Post:
    """One receiver."""

    name: str
    heard: float = 0.0
    status: dict[str, Any] = field(default_factory=dict)
    decisions: deque[tuple[float, dict[str, Any]]] = field(default_factory=lambda: deque(maxlen=4096))

    @property
    def silent(self) -> bool:
        return time.monotonic() - self.heard > STALE_SECONDS

    def votes(self) -> dict[str | None, float]:
        """Each emitter's share of the last second's frames, weighted by confidence. That of None is the unknown's."""
        recent = [d for at, d in list(self.decisions) if time.monotonic() - at < _WINDOW_SECONDS]
        total, votes = sum(d.get("frames", 0) for d in recent), dict[str | None, float]()
        for decision in recent if total and self.status.get("signal", True) else []:
            weight = decision.get("confidence", 0) if (name := decision.get("emitter")) else 1
            votes[name] = votes.get(name, 0) + weight * decision.get("frames", 0) / total
        return votes


class Board:
    def __init__(self, feeds: list[str]) -> None:
        self.posts = {feed: Post(feed) for feed in feeds}

    def add(self, feed: str, event: dict[str, Any]) -> None:
        post = self.posts[feed]
        post.name, post.heard = event["receiver"], time.monotonic()
        if event["type"] == "decision":
            post.decisions.append((post.heard, event))
        elif event["type"] == "status":
            post.status = event

    def merged(self) -> dict[str, Any]:
        """Every receiver that hears something has one vote, whatever its rate."""
        ballots = [votes for post in self.posts.values() if (votes := post.votes())]
        total: Counter[str | None] = Counter()
        for votes in ballots:
            total.update(votes)
        emitter, weight = total.most_common(1)[0] if total else (None, 0)
        agreeing = sum(max(votes, key=votes.__getitem__) == emitter for votes in ballots)
        return {
            "emitter": emitter,
            "confidence": round(weight / max(len(ballots), 1), 4),
            "receivers": len(ballots),
            "agreeing": agreeing,
        }
