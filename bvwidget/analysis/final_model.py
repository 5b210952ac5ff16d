"""The error on the sealed test set. Nothing else reads the test rows."""

import numpy as np

from bvwidget.analysis.predictions import on_split
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.engine import Setting
from bvwidget.core.splitting.splits import Split, mixed
from bvwidget.core.study import Study


def error_on_test(study: Study, setting: Setting) -> tuple[float, float]:
    """The test error and its standard error."""
    if not len(study.test_rows):
        raise InputError(
            "There is no test set. Give test_size above 0 or, with a list as cv, test_rows."
        )
    rows = study.splitting.rows
    if setting.rows < study.subsets.most:
        rows = mixed(rows, study.target, np.random.default_rng(study.family.seed))[: setting.rows]
    _, test = on_split(study, setting, Split(rows, study.test_rows, ("test", len(rows))))
    error = study.metric.error(test.y, test.prediction)
    return float(error[0]), float(study.metric.standard_error(test.y, test.prediction)[0])
