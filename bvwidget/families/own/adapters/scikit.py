"""The adapters of scikit-learn, which serves any unknown estimator too, and imbalanced-learn."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn import ensemble
from sklearn import linear_model as linear
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.kernel_ridge import KernelRidge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils import get_tags

from bvwidget.core.model.knob import counts_up_to, is_number, steps_around

Ranges = dict[str, tuple[Any, ...]]

DEPTHS, LEAVES = (1, 2, 3, 4, 6, 8), (2, 4, 8, 16, 31, 64)
ROUNDS, RATES = (5, 10, 20, 50, 100, 200, 400), steps_around(0.1, 4)[:-2]
NETWORKS = MLPClassifier, MLPRegressor
_RIDGES = linear.Ridge, linear.RidgeClassifier
_HISTOGRAMS = ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor
_BOOSTERS = (
    *(ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor),
    *(ensemble.AdaBoostClassifier, ensemble.AdaBoostRegressor, *_HISTOGRAMS),
)
#: Parameters whose higher values fit more closely, and less closely, in any library.
_MORE = "C gamma degree depth max_depth max_leaf_nodes num_leaves max_leaves n_components k n_knots"
_LESS = (
    "alpha ccp_alpha n_neighbors min_samples_leaf min_samples_split min_child_samples "
    "min_child_weight reg_alpha reg_lambda l2_regularization var_smoothing min_df reg_param"
)


@dataclass(frozen=True)
class Scales:
    """Statistics of the data, from which the default ranges of knobs are chosen."""

    rows: int
    #: The variance of each column, as the model sees it.
    variances: np.ndarray
    #: The target's standard deviation; 1 for classes.
    spread: float


@dataclass(frozen=True)
class Adapter:
    """Answers questions about one estimator, by scikit-learn's conventions. It fits nothing."""

    estimator: Any

    #: The aliases of each parameter, separated by spaces. Where several are set, the first wins.
    synonyms: ClassVar[tuple[str, ...]] = ()
    #: {parameter: (value that silences output, other parameters that ask for output)}.
    quiet: ClassVar[dict[str, tuple[Any, str]]] = {}
    #: Characters that a column's name must not hold.
    refused_in_names: ClassVar[str] = ""
    #: Whether classes must be numbered from 0.
    needs_codes: ClassVar[bool] = False
    #: Whether scikit-learn's `clone` takes it as it is. If not, it takes `rebuilt()`.
    is_clonable: ClassVar[bool] = True

    def parameters(self) -> dict[str, Any]:
        """Return every parameter that can be set, with None for those that are not."""
        held = self.estimator.get_params(deep=False).items()
        return {name: None if isinstance(v, str) and v == "deprecated" else v for name, v in held}

    def names(self, name: str) -> list[str]:
        """Return all the names of a parameter."""
        return next((names for names in map(str.split, self.synonyms) if name in names), [name])

    def spelling(self, name: str) -> str:
        """Return the name under which a new value of this parameter takes effect."""
        held = self.parameters()
        known = [n for n in self.names(name) if n in held] or [name]
        return next((n for n in known if held.get(n) is not None), known[0])

    def value(self, name: str) -> Any:
        """Return what a parameter is set to under any of its names, or None."""
        return self.parameters().get(self.spelling(name))

    def defaults(self) -> dict[str, Any]:
        """Return the values that the library uses for parameters left at None."""
        return {"C": 1.0} if isinstance(self.estimator, linear.LogisticRegression) else {}

    def as_set(self, name: str, value: Any) -> tuple[str, Any]:
        """Return a parameter and its value in the form that the library has not deprecated."""
        is_logistic = isinstance(self.estimator, linear.LogisticRegression)
        if is_logistic and name == "C" and self.value("C") is None and is_number(value) and value:
            return "alpha", 1 / value
        return name, value

    def rebuilt(self) -> Any:
        return self.estimator

    def accepts(self, tag: str) -> bool:
        """Whether it has an input tag, such as "allow_nan"."""
        has_tags = hasattr(self.estimator, "__sklearn_tags__")
        return has_tags and getattr(get_tags(self.estimator).input_tags, tag)

    def most_categories(self) -> float:
        """Return how many levels a column of the category type may have; 0 if it takes none."""
        by_type = str(getattr(self.estimator, "categorical_features", "")) in ("from_dtype", "auto")
        return getattr(self.estimator, "max_bins", np.inf) if by_type else 0

    def only_picks_rows(self) -> bool:
        """Whether it is a step that passes columns of any type on unchanged."""
        return False

    def boosts(self) -> bool:
        return isinstance(self.estimator, _BOOSTERS)

    def bins_columns(self) -> bool:
        """Whether it boosts on histograms, and so is quick on any number of rows."""
        return isinstance(self.estimator, _HISTOGRAMS) or (
            self.boosts() and type(self) is not Adapter
        )

    def flexibility(self, name: str) -> int:
        """Return +1 if higher values fit more closely, −1 if less, 0 if neither or unknown."""
        names = set(self.names(name))
        if names & {"n_estimators", "max_iter"}:
            return int(self.boosts())
        return -1 if names & set(_LESS.split()) else int(bool(names & set(_MORE.split())))

    def dilution(self, name: str) -> int:
        """See Knob.dilution. The alpha of Lasso or of SGD is per row already."""
        if name == "alpha":
            summed = KernelRidge, linear.LogisticRegression
            return int(isinstance(self.estimator, (*_RIDGES, *summed, *NETWORKS)))
        return {"C": -1, "n_neighbors": 1}.get(name, 0)

    def ranges(self, scales: Scales) -> Ranges:
        """Return values to try by parameter, most useful first. The estimator may lack some."""
        model, count, variance = self.estimator, len(scales.variances), scales.variances.mean()
        if isinstance(model, PolynomialFeatures):
            return {"degree": tuple(range(1, 1 + max(2, 10 // count)))}
        if isinstance(model, PCA | SelectKBest):
            return dict.fromkeys(("n_components", "k"), counts_up_to(min(count, scales.rows // 2)))
        if isinstance(model, _HISTOGRAMS):
            return {"max_leaf_nodes": LEAVES, "max_iter": ROUNDS, "learning_rate": RATES}
        if self.boosts():
            return {"max_depth": DEPTHS, "n_estimators": ROUNDS, "learning_rate": RATES}
        if isinstance(model, NETWORKS):
            rate = {} if model.solver == "lbfgs" else {"learning_rate_init": steps_around(0.01, 4)}
            return {"alpha": steps_around(0.03, 6), **rate}
        if isinstance(model, linear.SGDClassifier | linear.SGDRegressor):
            is_optimal = model.learning_rate == "optimal"
            rate = {} if is_optimal else {"eta0": steps_around(0.003 / variance, 4)}
            return {"alpha": steps_around(0.003 * variance, 6), **rate}
        if isinstance(model, linear.ElasticNet | linear.LassoLars):  # Lasso is an ElasticNet
            return {"alpha": steps_around(0.01 * scales.spread * np.sqrt(variance), 5)}
        if isinstance(model, _RIDGES):
            typical = np.exp(np.log(scales.variances + 1e-300).mean())
            return {"alpha": steps_around(0.01 * scales.rows * typical, 8)}
        if isinstance(model, linear.LogisticRegression):
            # One penalty has two names, and a C that is set overrules alpha = 1 / C.
            if self.value("C") is None and self.value("alpha") != 1:
                return {"alpha": steps_around(3 * variance, 6)}
            return {"C": steps_around(0.3 / variance, 6)}
        return _usual_ranges(model, scales) if hasattr(model, "predict") else {}


def _usual_ranges(model: Any, scales: Scales) -> Ranges:
    """Return ranges for the parameters that trees, neighbours, SVMs and their like share."""
    rows, spread, variances = scales.rows, scales.spread, scales.variances
    if getattr(model, "kernel", "linear") == "linear":
        C, gamma = steps_around(0.3 * spread / variances.mean(), 6), {}
    else:
        C, gamma = steps_around(3 * spread, 5), {"gamma": steps_around(0.5 / variances.sum(), 4)}
    return {
        "max_depth": tuple(depth for depth in (*DEPTHS, 12, 16) if 2**depth <= 32 * rows),
        "min_samples_leaf": counts_up_to(rows // 4)[::2],
        "n_neighbors": counts_up_to(min(rows * 2 // 3, 100)),
        "C": C,
        "alpha": steps_around(0.1, 6),
        **gamma,
        "var_smoothing": tuple(10.0**power for power in range(-11, 2, 2)),
    }


class ImbalancedLearn(Adapter):
    def only_picks_rows(self) -> bool:
        # The samplers that make up rows, or measure distances, refuse text or NaN.
        is_sampler = hasattr(self.estimator, "fit_resample")
        return is_sampler and self.accepts("string") and self.accepts("allow_nan")
