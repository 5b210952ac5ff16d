"""What is written out: settings, reports and the notebook's picture."""
