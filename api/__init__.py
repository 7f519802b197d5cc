"""The gate and its inbox over HTTP."""
