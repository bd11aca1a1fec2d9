"""Can the model be better? A search for other terms, and its error on rows that it did not see."""
