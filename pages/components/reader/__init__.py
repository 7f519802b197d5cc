"""A transcript beside its report. Moving and marking happen in the browser, so neither waits for the tunnel."""
