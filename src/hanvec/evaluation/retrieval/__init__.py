"""Search quality on judged queries, without and with synonyms."""
