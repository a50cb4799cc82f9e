"""What the commands that call a service share: finding it and its key, progress, --json and exit codes.

The client and the contract's models are imported on first use, so that `--help` stays quick.
"""

import inspect
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, is_dataclass
from functools import cached_property, wraps
from io import TextIOWrapper
from ipaddress import ip_address
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from jointwise.cli import screen
from jointwise.cli.exits import Exit
from jointwise.contract.errors import Conflict, InvalidInput, JointwiseError, NotFound, Unavailable

if TYPE_CHECKING:
    from rich.progress import Progress

    from jointwise.client import Client
    from jointwise.contract.training import Job

Reply = TypeVar("Reply")
Command = Callable[..., Exit | None]
_PANEL = "Service"


@dataclass
class Session:
    url: Annotated[str, typer.Option(envvar="JOINTWISE_URL", rich_help_panel=_PANEL)] = "http://127.0.0.1:8000"
    key: Annotated[
        str | None,
        typer.Option(envvar="JOINTWISE_KEY", help="Found by itself on the service's machine.", rich_help_panel=_PANEL),
    ] = None
    as_json: Annotated[bool, typer.Option("--json", help="Print the reply as JSON.", rich_help_panel=_PANEL)] = False

    @cached_property
    def client(self) -> "Client":
        from jointwise.client import Client

        return Client(self.url, self._own_key() if self.key is None else self.key, timeout=3600, retries=2)

    def show(self, reply: Reply, render: Callable[[Reply], object]) -> None:
        if self.as_json:
            from pydantic_core import to_jsonable_python

            print(json.dumps(to_jsonable_python(reply), indent=2 if sys.stdout.isatty() else None))
        else:
            render(reply)

    def wait(self, job: "Job", label: str, own: bool = True) -> "Job":
        """Ctrl+C cancels a job that is the command's `own`, which might otherwise go live later."""
        from jointwise.client import Unreachable

        try:
            with _progress() as bar:
                task = bar.add_task(label, total=1)

                def update(now: "Job") -> None:
                    waiting = " (waiting for a worker)" if now.status == "queued" else ""
                    bar.update(task, completed=now.progress, description=f"{label}{waiting}")

                return self.client.wait(job, on_progress=update)
        except KeyboardInterrupt:
            if own:
                screen.note(f"Job {job.id}: {self.client.cancel(job.id).status}.")
            raise
        except Unreachable:
            screen.note(f"Job {job.id} goes on once the service is back: {screen.command('jobs', job.id, '--wait')}")
            raise

    @contextmanager
    def working(self, label: str) -> Iterator[None]:
        """A moving bar, for a request that reports no progress."""
        with _progress() as bar:
            bar.add_task(label, total=None)
            yield

    @property
    def is_local(self) -> bool:
        from jointwise.client.connection import address_of

        host = address_of(self.url).host
        with suppress(ValueError):
            return ip_address(host).is_loopback
        return host == "localhost"

    def _own_key(self) -> str:
        """This machine's admin key, which is never sent to another machine."""
        from jointwise.client import NotAllowed

        if not self.is_local:
            raise NotAllowed("A service on another machine needs its key. Set JOINTWISE_KEY, or give --key.")
        from jointwise.services import admin_key
        from jointwise.settings import Settings

        settings = Settings()
        try:
            return admin_key.read(settings)
        except OSError as error:
            raise NotAllowed(
                f"No key: {admin_key.key_file(settings)} cannot be read. If the service has never run, start it with "
                "`jointwise serve`. Otherwise set JOINTWISE_KEY, or JOINTWISE_DATA_DIR to the service's directory."
            ) from error


def _progress() -> "Progress":
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    errors = screen.console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    return Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal, redirect_stdout=False)


def remote(app: typer.Typer, panel: str | None = None, name: str | None = None) -> Callable[[Command], Command]:
    """Registers a command. A parameter that is a dataclass, as `session` is, stands for its fields as options."""

    def register(command: Command) -> Command:
        own = inspect.signature(command).parameters
        groups = {name: each.annotation for name, each in own.items() if is_dataclass(each.annotation)}
        fields = {name: inspect.signature(group).parameters for name, group in groups.items()}  # type: ignore[arg-type]
        parameters = [each for name, each in own.items() if name not in groups]
        parameters += [each for group in reversed(fields.values()) for each in group.values()]

        @wraps(command)
        def run(**given: Any) -> None:
            for name, group in fields.items():
                given[name] = own[name].annotation(**{field: given.pop(field) for field in group})
            raise typer.Exit(_run(command, given["session"], given))

        keywords = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in parameters]
        vars(run)["__signature__"] = inspect.Signature(keywords)
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        app.command(name, rich_help_panel=panel)(run)
        return command

    return register


def _run(command: Command, session: Session, arguments: dict[str, Any]) -> Exit:
    from pydantic import ValidationError

    from jointwise.client import NotAllowed, Unreachable

    if isinstance(sys.stdout, TextIOWrapper):
        # A Windows pipe's encoding lacks most characters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return command(**arguments) or Exit.DONE
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BrokenPipeError:
        raise
    except OSError as error:
        return _fail(Exit.REFUSED, f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except ValidationError as error:
        return _fail(Exit.REFUSED, "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()))
    except Unreachable as error:
        start = "Start it with `jointwise serve`" if session.is_local else "Ask whoever runs it"
        return _fail(Exit.UNAVAILABLE, f"{error} Is the service running? {start}, or set JOINTWISE_URL to its address.")
    except NotAllowed as error:
        return _fail(Exit.NOT_ALLOWED, str(error))
    except Unavailable as error:
        return _fail(Exit.UNAVAILABLE, str(error))
    except (InvalidInput, NotFound, Conflict) as error:
        return _fail(Exit.REFUSED, str(error))
    except JointwiseError as error:
        return _fail(Exit.FAULT, str(error))
    finally:
        if "client" in vars(session):
            session.client.close()


def _fail(code: Exit, message: str) -> Exit:
    screen.note(f"Error: {message}", "red")
    return code
