"""Building a problem from the user's data and options, according to the schema."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bvwidget.core.data.column import LeftOut
from bvwidget.core.data.finding import Finding, Kind
from bvwidget.core.data.prepared import Data
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import require_variety
from bvwidget.core.data.task import task_of_metric
from bvwidget.core.data.validation import Given
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.engine import Engine
from bvwidget.core.metrics.scoring import choose_scoring
from bvwidget.core.options import Options, is_auto
from bvwidget.core.problem import Problem
from bvwidget.core.schema.copies import copies_of
from bvwidget.core.schema.inference import infer_schema
from bvwidget.core.schema.schema import Schema
from bvwidget.core.splitting.groups import Groups
from bvwidget.core.splitting.partition import Partition, respecting
from bvwidget.core.splitting.schemes import FEWEST_ROWS, Pool, scheme_of
from bvwidget.core.splitting.splits import without
from bvwidget.core.splitting.splitting import Splitting
from bvwidget.core.splitting.structure import codes_of, count_exposed

#: Options whose change leaves the data, the splits and the cached fits valid.
SCORING_OPTIONS = {"metric", "positive", "target_error", "model", "knobs"}
#: Options that choose the test rows. The test set is drawn again when one changes.
TEST_SET_OPTIONS = {"test_size", "test_rows", "test", "groups", "time", "random_state"}


def build_problem(
    given: Given,
    options: Options,
    task: str | None,
    before: Problem | None = None,
    changed: frozenset[str] = frozenset(),
) -> Problem:
    """Return the problem for these options, reusing the unchanged parts of the one `before`."""
    hint = None if task else task_of_metric(options.metric)
    if before is None or "saved" in changed:
        known = options.saved or Schema()
    else:
        changed |= set() if before.target.field.suits(hint) else {"task"}
        if changed <= SCORING_OPTIONS:
            scoring = choose_scoring(before.target, before.test_rows, options)
            return replace(before, scoring=scoring, options=options)
        known = _still_known(before, options, changed)
    schema, table, partition = infer_schema(given, options, task, hint, known, before)
    found = [f for f in schema.structure or () if not _is_overruled(f, table)]
    followed = [finding for finding in found if partition.follows(finding, table)]
    pool, target = respecting(followed, partition.pool, table), partition.target
    if before is None or _needs_new_test_set(before, changed, partition, pool, followed):
        test = partition.test_set(followed, table)
    else:
        test = before.test_rows
    pool, test_copies = _without_test_copies(schema, partition, pool, table, test)
    non_test_rows = without(target.rows, test)
    require_variety(target, non_test_rows)
    splitting = partition.split(pool, test)
    table = _without_groups_and_leaks(table, schema, followed).seen_on(non_test_rows, target.rows)
    data = Data(
        table.row_major(), target, options.scaling, options.random_state, pool.groups.ranks()
    )
    engine = Engine(data, options.n_jobs)
    return Problem(
        engine,
        replace(splitting, cache=engine.arrays),
        test,
        pool.groups,
        choose_scoring(target, test, options),
        options,
        schema,
        (*_checked_against_splits(found, partition, table, splitting, test), *test_copies),
        families_sample=is_auto(options.max_rows) and partition.scheme(pool).may_be_sampled,
        is_test_seen=before is not None and (before.is_test_seen or _were_seen(test, before)),
    )


def resplit(problem: Problem, finding: Finding) -> Problem:
    """Return the problem split the other way: ignoring an acted-on finding, or following it."""
    options, table = problem.options, problem.table
    pool = Pool(problem.target, Groups(), problem.splitting.rows)
    pool = pool if finding.acted else respecting([finding], pool, table)
    cv = options.cv if scheme_of(options.cv).is_ours else None
    data = replace(problem.data, groups=pool.groups.ranks())
    engine, seeds = Engine(data, options.n_jobs), problem.splitting.seeds
    splitting = scheme_of(cv, pool).split(pool, pool.rows[:0], None, seeds)
    splitting = replace(splitting, cache=engine.arrays)
    return replace(problem, engine=engine, splitting=splitting, groups=pool.groups, structure=())


def _still_known(before: Problem, options: Options, changed: frozenset[str]) -> Schema:
    """Return the earlier schema without the parts that depend on the changed options."""
    schema = before.schema
    if changed & {"task", "test"}:
        schema = replace(schema, target=None)
    if changed & {"test", "test_rows"}:
        schema = replace(
            schema, fields={} if "test" in changed else schema.fields, test_copies=None
        )
    old, new = before.options.types or {}, options.types or {}
    retyped = {name for name in (*old, *new) if old.get(name) != new.get(name)}
    if retyped:
        schema = replace(schema, clock=None, structure=None, leaks=None, test_copies=None)
    return replace(schema, fields={n: f for n, f in schema.fields.items() if n not in retyped})


def _is_overruled(finding: Finding, table: Table) -> bool:
    """Whether it is a finding of groups in a column declared as a number, date or text."""
    column = table.holder(name := finding.columns[0]).column(name)
    is_no_label = column.is_declared and column.type not in ("category", "ignore")
    return finding.kind is Kind.GROUPS and is_no_label


def _needs_new_test_set(
    before: Problem,
    changed: frozenset[str],
    partition: Partition,
    pool: Pool,
    followed: list[Finding],
) -> bool:
    cv_decides = partition.scheme(pool).chooses_test_set or not len(before.test_rows)
    # Where the splits respected a finding and the test set did not, it must move too.
    acted = {f.kind for f in before.structure if f.acted}
    acted -= {f.kind for f in before.structure if f.test_rows}
    newly = {f.kind for f in followed} - acted
    return bool(newly or changed & TEST_SET_OPTIONS) or ("cv" in changed and cv_decides)


def _were_seen(test: np.ndarray, before: Problem) -> bool:
    return not np.isin(test[test < len(before.target.values)], before.test_rows).all()


def _without_test_copies(
    schema: Schema, partition: Partition, pool: Pool, table: Table, test: np.ndarray
) -> tuple[Pool, list[Finding]]:
    """Return the pool without duplicates of test rows, and a finding that counts them."""
    if not schema.test_copies or partition.test_rows is None:
        return pool, []
    (finding,), rest = schema.test_copies, without(pool.rows, test)
    copied = copies_of(test, rest, table, finding.columns, pool.target)
    exposed = len(copies_of(rest, test, table, finding.columns, pool.target))
    finding = replace(finding, is_settled=True, test_rows=exposed)
    if not (exposed and finding.is_clear) or partition.options.groups is None:
        return pool, [finding] if exposed else []
    if len(rest) - len(copied) < FEWEST_ROWS:
        raise InputError(
            f"The test rows hold copies of {len(copied):,} of the {len(rest):,} other rows, so "
            "too few are left to train on. Give other test rows, or groups=None to keep them."
        )
    finding = replace(finding, acted=True, removed_rows=len(copied))
    return replace(pool, rows=without(pool.rows, copied)), [finding]


def _without_groups_and_leaks(table: Table, schema: Schema, followed: list[Finding]) -> Table:
    """Return the table without group columns, and without clear leaks of undeclared type."""
    groups = [finding.columns[0] for finding in followed if finding.kind is Kind.GROUPS]
    groups += [] if table.given.groups is None else [table.given.groups.name]
    leaks = [name for finding in schema.leaks or () if finding.is_clear for name in finding.columns]
    groups = [c.name for c in table.columns if c.name in groups and c.left_out != LeftOut.DECLARED]
    table = table.leaving_out(groups, LeftOut.GROUPS)
    leaks = [name for name in leaks if not table.column(name).is_declared]
    # If nothing else is left they stay, as a question.
    return table.leaving_out(leaks, LeftOut.LEAK) if set(table.features) - set(leaks) else table


def _checked_against_splits(
    findings: Sequence[Finding],
    partition: Partition,
    table: Table,
    splitting: Splitting,
    test: np.ndarray,
) -> list[Finding]:
    """Return the findings, marked as acted on where the splits respect them.

    A further finding is added for each that the splits respect but the test rows do not.
    """
    found, exposed = [], []
    for finding in findings:
        kind, codes = finding.kind, codes_of(finding, table)
        acted = not any(count_exposed(kind, codes, s.train, s.validation) for s in splitting.splits)
        name = finding.columns[0]
        is_answered = kind is Kind.GROUPS and table.holder(name).column(name).is_declared
        is_settled = partition.is_settled(finding) or (is_answered and not finding.is_clear)
        found.append(replace(finding, acted=acted, is_settled=is_settled))
        rows = count_exposed(kind, codes, splitting.rows, test)
        if acted and rows and kind is not Kind.COPIES:
            exposed.append(Finding(kind, finding.columns, True, is_settled=True, test_rows=rows))
    return found + exposed
