"""The far end of worker.py: answers pickled calls in order, until its input ends."""

import gc
import os
import pickle
import struct
import sys
from contextlib import suppress

LENGTH = struct.Struct("<Q")


def serve() -> None:
    calls, answers = sys.stdin.buffer, sys.stdout.buffer
    gc.set_threshold(50_000)
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        while True:
            function, arguments = pickle.load(calls)
            try:
                answer = pickle.dumps(function(*arguments))
            except Exception:
                answer = b""  # The caller repeats the call, and so gets the error with its traceback.
            answers.write(LENGTH.pack(len(answer)) + answer)
            answers.flush()
    os._exit(0)


if __name__ == "__main__":
    serve()
