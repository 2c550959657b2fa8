"""Gold sets, and the scoring of models and thesauri against them."""
