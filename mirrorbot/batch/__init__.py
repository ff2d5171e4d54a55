"""Many sites in one run."""
