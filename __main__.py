"""`regretgym`, or `python -m regretgym`."""

import sys
import traceback

from gymnasium.error import Error as GymnasiumError

from .experiments.cli.app import app
from .experiments.user_code import is_the_users

_BAD_INPUT = 2
_GYMNASIUMS_ADDITION = " was raised from the environment creator"


def main() -> None:
    """Run a command. Bad input gives one line; an error in the user's own code, its traceback."""
    # A label such as ε must not end a finished command on a console that cannot show it.
    sys.stdout.reconfigure(errors="backslashreplace")  # pyright: ignore[reportAttributeAccessIssue]
    try:
        app(prog_name="regretgym")
    except (ValueError, TypeError, OSError, ImportError, SyntaxError, GymnasiumError) as error:
        frames = traceback.extract_tb((error.__cause__ or error).__traceback__)
        own = [frame for frame in frames if is_the_users(frame.filename)]
        cause = str(error).partition(_GYMNASIUMS_ADDITION)[0]
        print(f"{''.join(traceback.format_list(own))}Error: {cause}", file=sys.stderr)
        sys.exit(_BAD_INPUT)


if __name__ == "__main__":
    main()
