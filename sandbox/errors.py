"""The error that is shown to the user as it is, with no traceback."""


class InputError(Exception):
    """Something that the user gave, or that their machine lacks, stops the job."""
