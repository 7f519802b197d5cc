"""The built-in judge of support drafts."""
