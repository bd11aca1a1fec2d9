"""Result -> Model, which has no rows, and its predictions for new ones."""
