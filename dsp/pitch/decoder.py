"""The hidden Markov model over zero, one and two pitches, decoded as a stream.

An observation model offers each frame's few hypotheses worth weighing. The decoder commits a
frame a fixed number of frames later, so its result does not depend on how frames are batched.
"""

from dataclasses import dataclass

import numpy as np

from twovox.dsp.kernel import kernel

LAG = 20


@dataclass(frozen=True, eq=False)
class Observations:
    """The pitches that some frames might hold."""

    hz: np.ndarray
    """(frames, pitches) the most likely first; NaN where there are fewer."""
    confidence: np.ndarray
    """(frames, pitches) from 0 to 1."""
    positions: np.ndarray
    """(frames, pitches) the same pitches on the scale on which `Dynamics` measures change."""
    scores: np.ndarray
    """(frames, hypotheses) log scores; minus infinity rules a hypothesis out."""
    crowded: np.ndarray
    """(frames,) where a second voice may be present, whether or not its pitch can be found."""


@dataclass(frozen=True, eq=False)
class Dynamics:
    """How pitches come, go and move from one frame to the next."""

    members: np.ndarray
    """(hypotheses, 2) the pitches that each hypothesis holds, padded with -1."""
    switches: np.ndarray
    """(3, 3) log probability of going from one number of pitches to another."""
    drift: float
    spread: float
    """A pitch's change is Laplacian, with mean ``drift`` and this scale."""


class Decoder:
    """Viterbi decoding with a fixed lag. Frames come out as (frames, 2) indices of pitches."""

    def __init__(self, dynamics: Dynamics) -> None:
        self._dynamics = dynamics
        hypotheses = len(dynamics.members)
        self._totals = np.where(dynamics.members[:, 0] < 0, 0.0, -np.inf)
        self._positions = np.zeros(dynamics.members.max() + 1, np.float32)
        self._origins = np.zeros((0, hypotheses), np.int16)

    def push(self, observations: Observations) -> np.ndarray:
        """Return the frames that are now final."""
        dynamics, held = self._dynamics, len(self._origins)
        origins = np.concatenate([self._origins, np.zeros(observations.scores.shape, np.int16)])
        winners = _advance(
            observations.positions,
            observations.scores,
            dynamics.members,
            dynamics.switches,
            dynamics.drift,
            dynamics.spread,
            self._positions,
            self._totals,
            origins[held:],
        )
        newest = np.arange(LAG, len(origins))
        states = winners[newest - held]
        for back in range(LAG):
            states = origins[newest - back, states]
        self._origins = origins[-LAG:]
        return dynamics.members[states]

    def provisional(self) -> np.ndarray:
        """Return the best guess for the frames after the final ones."""
        states = np.empty(len(self._origins), np.int64)
        state = self._totals.argmax()
        for t in reversed(range(len(states))):
            states[t], state = state, self._origins[t, state]
        return self._dynamics.members[states]


@kernel
def _advance(
    positions: np.ndarray,
    scores: np.ndarray,
    members: np.ndarray,
    switches: np.ndarray,
    drift: float,
    spread: float,
    previous: np.ndarray,
    totals: np.ndarray,
    origins: np.ndarray,
) -> np.ndarray:
    winners = np.empty(len(scores), np.int64)
    moves = np.empty((len(previous), len(previous)))
    updated = np.empty_like(totals)
    for t in range(len(scores)):
        for old in range(len(previous)):
            for new in range(len(previous)):
                moves[old, new] = -abs(positions[t, new] - previous[old] - drift) / spread
        alive = np.flatnonzero(totals > -np.inf)
        for state in range(len(members)):
            best = -np.inf
            if scores[t, state] > -np.inf:
                c, d = members[state, 0], members[state, 1]
                for origin in alive:
                    a, b = members[origin, 0], members[origin, 1]
                    total = totals[origin] + switches[(a >= 0) + (b >= 0), (c >= 0) + (d >= 0)]
                    if a >= 0 and c >= 0:
                        total += _best_move(moves, a, b, c, d)
                    if total > best:
                        best, origins[t, state] = total, origin
            updated[state] = best + scores[t, state]
        winners[t] = updated.argmax()
        totals[:] = updated - updated[winners[t]]
        previous[:] = positions[t]
    return winners


@kernel
def _best_move(moves: np.ndarray, a: int, b: int, c: int, d: int) -> float:
    """Score the better way for pitches (a, b) to continue as (c, d); b and d may be absent."""
    if b >= 0 and d >= 0:
        return max(moves[a, c] + moves[b, d], moves[a, d] + moves[b, c])
    if b >= 0:
        return max(moves[a, c], moves[b, c])
    if d >= 0:
        return max(moves[a, c], moves[a, d])
    return moves[a, c]


@kernel
def keep_columns(f0: np.ndarray, confidence: np.ndarray, previous: np.ndarray) -> None:
    """Swap pitches in place so that each contour stays in its column; updates ``previous``."""
    for t in range(len(f0)):
        straight = _leap(previous[0], f0[t, 0]) + _leap(previous[1], f0[t, 1])
        crossed = _leap(previous[0], f0[t, 1]) + _leap(previous[1], f0[t, 0])
        if crossed < straight:
            f0[t, 0], f0[t, 1] = f0[t, 1], f0[t, 0]
            confidence[t, 0], confidence[t, 1] = confidence[t, 1], confidence[t, 0]
        previous[:] = f0[t]


@kernel
def _leap(old: float, new: float) -> float:
    # Any continuation costs less than ending one contour and starting another.
    return 10.0 if np.isnan(old) or np.isnan(new) else abs(np.log(new / old))
