"""Reading stored directories, to compare them byte for byte."""


def read_directory_files(directory):
    """Return the bytes of each file in `directory` by file name, except the lock file."""
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.name != ".lock"}
