"""The thesaurus: context counts, Lin's similarity, re-ranking and the blend."""
