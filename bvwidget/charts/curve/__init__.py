"""The chart of train and validation error that every curve shares."""
