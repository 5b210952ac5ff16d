"""The explorer's controls: sliders, pickers and buttons."""
