"""Analyses: functions of a problem and a candidate. None of them depends on a particular family."""
