"""The rounds of a race: growing parts of the rows and the splits, the same for every model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bvwidget.analysis.paired import se_from_rows
from bvwidget.core.errors import InputError
from bvwidget.core.metrics.metric import Metric
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem, memoized
from bvwidget.core.splitting.splits import Split, sampled
from bvwidget.core.splitting.splitting import Plan

#: The factor by which the training rows grow each round, and the fewest in the first round.
GROWTH, FEWEST_ROWS = 4, 100
#: If a split has fewer validation rows than this, a round uses two splits.
FEWEST_VALIDATED = 200
#: A round on part of the training rows is validated on at most this many.
MOST_VALIDATED = 5_000


@dataclass(frozen=True)
class Round:
    #: The training rows of a fit.
    rows: int
    #: The indices of the problem's splits that it uses.
    places: tuple[int, ...]
    #: How many times the rows will still grow.
    growths_left: int = 0

    def errors(self, problem: Problem, settings: Sequence[Candidate], metric: Metric) -> np.ndarray:
        """Return the validation error of each setting of one family; infinite if it has none."""
        plan, scaled = self._plan(problem, settings[0]), [self._scaled(s) for s in settings]
        try:
            errors = problem.engine.score(plan, scaled, metric, passes=None).errors[1]
        except InputError:  # the user's metric refuses this model's predictions
            return np.full(len(settings), np.inf)
        return np.nan_to_num(errors.mean(axis=1), nan=np.inf, posinf=np.inf)

    def standard_error(self, problem: Problem, pair: Sequence[Candidate], metric: Metric) -> float:
        """Return the standard error of two candidates' difference in error, paired by row."""
        scaled = [self._scaled(candidate) for candidate in pair]
        sides = zip(*(self._plan(problem, candidate).splits for candidate in pair), strict=True)
        spreads = [se_from_rows(problem, metric, scaled, splits) for splits in sides]
        return float(np.nan_to_num(np.linalg.norm(spreads) / len(spreads), nan=np.inf))

    def growths(self, candidate: Candidate) -> float:
        """Return how many growths lie between this round's rows and the candidate's own."""
        return max(0, math.log(candidate.rows / self.rows, GROWTH))

    def _plan(self, problem: Problem, candidate: Candidate) -> Plan:
        return _plan(problem, self, min(self.rows, candidate.rows))

    def _scaled(self, candidate: Candidate) -> Candidate:
        """Return the candidate with the knobs that grow with the rows scaled to this round."""
        share = min(self.rows / candidate.rows, 1)
        knobs = {name: knob for name, knob in candidate.knobs.items() if knob.growth and share < 1}
        values = tuple(knob.shrunk(candidate.params[name], share) for name, knob in knobs.items())
        return candidate.vary(list(knobs), [values])[0] if knobs else candidate


@memoized(by_scoring=False)
def rounds(problem: Problem) -> tuple[Round, ...]:
    """Return the rounds before the final, which uses all the rows and splits."""
    splitting = problem.splitting.unrepeated
    rows, count = splitting.most, len(splitting.splits)
    first = min(count, 1 if len(splitting.splits[-1].validation) >= FEWEST_VALIDATED else 2)
    last = tuple(range(count - first, count))
    growths = [n for n in range(12, 0, -1) if rows // GROWTH**n >= FEWEST_ROWS]
    found = [Round(rows // GROWTH**n, last, n) for n in growths]
    if count > 1 and not found:
        found.append(Round(rows, last))
    if count > first + 1:  # a split that no round has seen
        found.append(Round(rows, (last[0] - 1, *(() if growths else last))))
    return tuple(found)


@memoized(large=True, by_scoring=False)
def _plan(problem: Problem, round: Round, rows: int) -> Plan:
    whole = problem.splitting.unrepeated.plan([rows]).splits
    splits = [whole[place] for place in round.places]
    if len(splits[0].validation) > MOST_VALIDATED and round.growths_left:
        splits = [
            Split(s.train, sampled(s.validation, MOST_VALIDATED), (s.key, "race")) for s in splits
        ]
    return Plan(tuple(splits), single=False)
