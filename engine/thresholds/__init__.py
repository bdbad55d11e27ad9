"""What the Thresholds tab shows: one setting, taken apart on a fixed sample."""
