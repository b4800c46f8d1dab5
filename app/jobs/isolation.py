"""Running code on users' files in a process of its own, where a crash or a hang cannot reach the server."""

import multiprocessing
import signal
import threading
import time
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from app.errors import Problem

T = TypeVar("T")
SILENCE_LIMIT_SECONDS = 300

stopping = threading.Event()


class ServerStopping(BaseException):
    """Not an Exception, so that the job stays pending and runs again at the next start."""


def isolated(produce: Callable[..., Iterator[T]], *arguments: Any) -> Iterator[T]:
    """Yield what `produce(*arguments)` yields in a child process."""
    spawn = multiprocessing.get_context("spawn")
    receiver, sender = spawn.Pipe(duplex=False)
    child = spawn.Process(target=_child, args=(sender, produce, arguments), daemon=True)
    child.start()
    sender.close()
    try:
        while (item := _receive(receiver)) is not StopIteration:
            if isinstance(item, Problem):
                raise item
            yield item
    finally:
        child.kill()
        child.join()
        receiver.close()


def _receive(receiver: Any) -> Any:
    deadline = time.monotonic() + SILENCE_LIMIT_SECONDS
    while not stopping.is_set():
        if time.monotonic() > deadline:
            raise Problem(f"Reading the file made no progress for {SILENCE_LIMIT_SECONDS} seconds.")
        try:
            if receiver.poll(0.2):
                return receiver.recv()
        except EOFError:
            # A service manager stops the whole process group, and the child can be the first to go.
            if not stopping.wait(2):
                raise Problem("The process that was reading the file stopped unexpectedly.") from None
    raise ServerStopping


def _child(sender: Connection, produce: Callable[..., Iterator[Any]], arguments: tuple[Any, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        for item in produce(*arguments):
            sender.send(item)
        sender.send(StopIteration)
    except Problem as problem:
        sender.send(problem)
