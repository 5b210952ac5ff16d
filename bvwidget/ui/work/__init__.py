"""Computing the panels while the kernel stays free."""
