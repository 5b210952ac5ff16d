"""Estimators that let a test watch, hold up or break their fits."""

import os
import threading
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin


class Gate:
    """Shared by all the clones of an estimator. Fits with `level` ≥ 3 wait at it."""

    def __init__(self):
        self.reached, self.open, self.levels = threading.Event(), threading.Event(), []

    def __deepcopy__(self, memo):
        return self


class Mean(RegressorMixin, BaseEstimator):
    """Predicts the mean of y plus `level`. It writes each fit's process id to the file `log`."""

    def __init__(self, level=0, gate=None, log=None, fault=None):
        self.level, self.gate, self.log, self.fault = level, gate, log, fault

    def fit(self, X, y):
        if self.log:
            with Path(self.log).open("a") as log:
                print(os.getpid(), file=log)
        if self.gate:
            self.gate.levels.append(self.level)
            if self.level >= 3:
                self.gate.reached.set()
                self.gate.open.wait(60)
        if self.fault == "slow":
            end = time.process_time() + 0.01
            while time.process_time() < end:
                pass
        if self.fault == "warn":
            warnings.warn("from a fit", UserWarning, stacklevel=1)
        if self.fault == "raise":
            raise RuntimeError("out of <luck>")
        if self.fault == "interrupt":
            raise KeyboardInterrupt
        if self.fault == "die":
            os._exit(1)
        self.mean_ = np.nan if self.fault == "nan" else np.mean(y) + self.level
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)
