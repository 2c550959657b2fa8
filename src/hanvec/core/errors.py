"""The exception classes. Each message is one line that names the cause and any remedy."""


class HanvecError(Exception):
    """The base class of errors in the input or the environment, as opposed to bugs in hanvec."""


class InputError(HanvecError, ValueError):
    """A corpus, table or gold-set file is missing or invalid."""


class SettingError(HanvecError, ValueError):
    """A setting is invalid, or conflicts with another setting."""


class StoreError(HanvecError):
    """A stored directory is missing or corrupt, or an output path cannot be written."""


class TrainingError(HanvecError):
    """A training run cannot produce usable vectors."""


class ClusterError(HanvecError):
    """A Ray cluster is unreachable, or cannot run the jobs."""


class UnknownWordError(HanvecError, KeyError):
    """A query has no stored vector, and no features from which to compose one."""

    def __str__(self) -> str:
        # KeyError.__str__ would put the message in quotes.
        return str(self.args[0])


def describe_error(error: BaseException) -> str:
    """Return the cause of another library's `error` in one line."""
    message = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
    return str(message).splitlines()[0]
