"""What each colour means throughout the Thresholds tab."""

from engine.charts.panels import GREY

# No stroke here, and false alarms.
ABSENT = "#56B4E9"
# A stroke here, and misses.
PRESENT = "#E69F00"
CLEAN = GREY
TUNED = "#009E73"
THEORY = "#CC79A7"
# The thresholds as they stand, and their score.
CURRENT = "#E0315B"
