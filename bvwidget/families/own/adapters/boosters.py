"""The adapters of XGBoost, LightGBM and CatBoost."""

import inspect
from typing import Any, ClassVar

import numpy as np

from bvwidget.core.model.knob import steps_around
from bvwidget.families.own.adapters import scikit
from bvwidget.families.own.adapters.scikit import LEAVES, RATES, ROUNDS, Ranges, Scales
from bvwidget.families.own.steps import Uncopied


class Booster(scikit.Adapter):
    def boosts(self) -> bool:
        return True


class XGBoost(Booster):
    synonyms = (
        *("learning_rate eta", "min_split_loss gamma", "reg_alpha alpha", "reg_lambda lambda"),
        "seed random_state",
    )
    quiet: ClassVar = {"verbosity": (0, "")}
    refused_in_names = "[]<"
    needs_codes = True

    def defaults(self) -> dict[str, Any]:
        if self.value("booster") == "gblinear":
            return {"reg_lambda": 0.0, "n_estimators": 100, "learning_rate": 0.5}
        return {"max_depth": 6, "n_estimators": 100, "learning_rate": 0.3}

    def most_categories(self) -> float:
        return np.inf if self.value("enable_categorical") else 0

    def flexibility(self, name: str) -> int:
        return -1 if "gamma" in self.names(name) else super().flexibility(name)

    def ranges(self, scales: Scales) -> Ranges:
        if self.value("booster") != "gblinear":
            return super().ranges(scales)
        penalties = steps_around(0.1 * scales.variances.mean(), 5)
        return {"reg_lambda": penalties, "n_estimators": ROUNDS, "learning_rate": RATES}


class LightGBM(Booster):
    synonyms = (
        "num_iterations n_iter nrounds max_iter num_tree num_round num_trees num_rounds "
        "num_iteration num_boost_round n_estimators",
        "num_leaves max_leaf num_leaf max_leaves max_leaf_nodes",
        "learning_rate eta shrinkage_rate",
        "min_data_in_leaf min_data min_samples_leaf min_child_samples min_data_per_leaf",
        "min_sum_hessian_in_leaf min_hessian min_sum_hessian min_child_weight "
        "min_sum_hessian_per_leaf",
        "min_gain_to_split min_split_gain",
        "lambda_l1 reg_alpha l1_regularization",
        "lambda_l2 lambda reg_lambda l2_regularization",
        "bagging_fraction bagging sub_row subsample",
        "bagging_freq subsample_freq",
        "feature_fraction sub_feature colsample_bytree",
        "bin_construct_sample_cnt subsample_for_bin",
        "boosting boost boosting_type",
        "app loss application objective_type objective",
        "seed random_seed random_state",
        "verbosity verbose",
    )
    quiet: ClassVar = {"verbose": (-1, "")}
    refused_in_names = '[]{}":,'

    def most_categories(self) -> float:
        return np.inf

    def ranges(self, scales: Scales) -> Ranges:
        return {"num_leaves": LEAVES, "n_estimators": ROUNDS, "learning_rate": RATES}


class CatBoost(Booster):
    synonyms = (
        *("depth max_depth", "iterations n_estimators num_boost_round num_trees"),
        *("learning_rate eta", "l2_leaf_reg reg_lambda", "random_seed random_state"),
        *("border_count max_bin", "rsm colsample_bylevel", "max_leaves num_leaves"),
        "min_data_in_leaf min_child_samples",
    )
    quiet: ClassVar = {
        "verbose": (False, "silent logging_level metric_period"),
        "allow_writing_files": (False, "train_dir save_snapshot"),
    }
    is_clonable = False

    def parameters(self) -> dict[str, Any]:
        # Its get_params lists only those that are set.
        every = inspect.signature(type(self.estimator)).parameters
        return dict.fromkeys(every) | super().parameters()

    def defaults(self) -> dict[str, Any]:
        return {"depth": 6, "iterations": 1_000}  # it chooses the learning rate from the data

    def rebuilt(self) -> Any:
        held = self.estimator.get_params(deep=False)
        return type(self.estimator)(**{name: _uncopied(value) for name, value in held.items()})


def _uncopied(value: Any) -> Any:
    """Return a value that deepcopy leaves as it is.

    CatBoost's get_params makes deep copies, and clone needs the very same objects back.
    """
    if isinstance(value, dict):
        return Uncopied(value)
    value = value.tolist() if hasattr(value, "tolist") else value
    return tuple(map(_uncopied, value)) if isinstance(value, list | tuple) else value
