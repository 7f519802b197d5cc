"""Reading sentences, words and figures, with no model."""
