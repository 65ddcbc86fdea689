class Error(Exception):
    """Any failure of voxleak's. The message names the file or value, and says what to do."""


class InputError(Error, ValueError):
    """An argument, a recording or the content of a file cannot be used."""


class FileError(Error, OSError):
    """A file is missing or cannot be read, or the machine failed."""
