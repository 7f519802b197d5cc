"""What a heatmap's marks mean. It stands apart so that the dashboard can read it without loading Altair."""

KEY = (
    "5 is best, and the worse a cell, the darker. ◆ safety dimension, coloured by its worst case. "
    "⚠ a critical check failed. ? a 5 that no person has confirmed. ✓ a person's score. ≈ repeats disagreed. "
    "Means leave out unscored cases and errors."
)
