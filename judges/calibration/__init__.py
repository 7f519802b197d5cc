"""Measuring a judge on labelled cases: a gate judge on drafts, and a rubric judge on report sections."""
