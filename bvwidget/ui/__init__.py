"""The widget: state, controls, panels and the drawers that show them."""
