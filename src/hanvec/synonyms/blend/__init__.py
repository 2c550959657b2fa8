"""The default ranking method: classifiers over contexts, vectors, spelling and patterns."""
