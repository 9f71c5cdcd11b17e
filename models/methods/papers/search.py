"""Finding the set of speakers that best explains a recording's segments.

A set scores the best path through its members' segment likelihoods, with a cost for each change
of talker. That path also assigns the segments, so the first paper's prior pitch is not needed.
"""

import numpy as np

from twovox.dsp.kernel import kernel

_CHANGE_COST = 6.0
"""In nats, like the likelihoods."""
_WIDEST_BEAM = 40
"""With this many candidates or fewer, the search for a pair is exhaustive."""
_WORK_PER_TALKER = 5_000_000
_MOST_TALKERS_FOUND = 12


def best_set(likelihoods: np.ndarray, size: int | None, entry_cost: float = 0.0) -> list[int]:
    """Return the columns of (segments, candidates) log likelihoods that explain them best.

    Without a ``size``, the set grows for as long as each new member gains ``entry_cost``.
    """
    candidates = likelihoods.shape[1]
    width = int(np.clip(_WORK_PER_TALKER // likelihoods.size, 1, _WIDEST_BEAM))
    beam: list[tuple[int, ...]] = [()]
    best = -np.inf
    for _ in range(min(size or _MOST_TALKERS_FOUND, candidates)):
        scores: dict[tuple[int, ...], float] = {}
        for members in beam:
            totals = _score_additions(likelihoods, np.array(members, np.int64), _CHANGE_COST)
            totals[list(members)] = -np.inf
            for added in np.argsort(-totals)[: min(width, candidates - len(members))].tolist():
                scores[tuple(sorted((*members, added)))] = totals[added]
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)[:width]
        if size is None and scores[ranked[0]] < best + entry_cost:
            break
        beam, best = ranked, scores[ranked[0]]
    return list(beam[0])


def assign(likelihoods: np.ndarray) -> np.ndarray:
    """Return the column of (segments, talkers) log likelihoods that each segment belongs to."""
    scores = likelihoods.copy()
    for segment in range(1, len(scores)):
        before = scores[segment - 1]
        scores[segment] += np.maximum(before, before.max() - _CHANGE_COST)
    path = scores.argmax(axis=1)
    for segment in reversed(range(len(scores) - 1)):
        if scores[segment, path[segment + 1]] >= scores[segment].max() - _CHANGE_COST:
            path[segment] = path[segment + 1]
    return path


@kernel
def _score_additions(likelihoods: np.ndarray, members: np.ndarray, cost: float) -> np.ndarray:
    """Return, for every candidate at once, the score of ``members`` with that candidate added."""
    candidates = likelihoods.shape[1]
    paths = np.zeros((len(members) + 1, candidates))
    best, changed = np.zeros(candidates), np.zeros(candidates)
    for row in likelihoods:
        for k in range(candidates):
            changed[k] = best[k] - cost
            best[k] = paths[-1, k] = max(paths[-1, k], changed[k]) + row[k]
        for m in range(len(members)):
            own = row[members[m]]
            for k in range(candidates):
                paths[m, k] = max(paths[m, k], changed[k]) + own
                best[k] = max(best[k], paths[m, k])
    return best
