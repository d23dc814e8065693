"""Students' bots: packed for handing in, unpacked on arrival, and exported at the end."""

import io
import re
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from msgspec import structs

from plycourt.files import write_new
from plycourt.workflows.entrants import EntryOptions, enter_fields
from plycourt.workflows.entrants.submissions.archives import SizeAllowance
from plycourt.workflows.entrants.submissions.field import Field, Submission
from plycourt.workflows.entrants.submissions.unpacking import WRAPPINGS, gather, require_python
from plycourt.workflows.report.export import make_folder
from plycourt_agents.specs import parse_submission
from plycourt_client.adapters.agent_files import files_of, files_under
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.units import format_size
from plycourt_protocol.games import parse_game
from plycourt_server.league.membership import Membership
from plycourt_server.league.uploads import LARGEST_UPLOAD
from plycourt_server.model.config import RunConfig
from plycourt_server.model.entrant import Entrant
from plycourt_server.store.results import Results
from plycourt_server.system import blame_host

MAX_UNPACKED = 3 * 10**7  # the zip file's own bytes included
MAX_SOURCE = 2 * 10**6  # the referee parses it, and stands still meanwhile
SUFFIXES = (".py", *WRAPPINGS)
UPLOAD = "upload"


def pack(path: Path) -> tuple[str, bytes]:
    """A file's name and content. A bot's helpers, or a whole folder, go with it as a zip file."""
    if not path.exists():
        raise InputError(f"there is no file or folder {path}")
    path = path.absolute()
    root, is_bot = path if path.is_dir() else path.parent, path.suffix.lower() == ".py"
    files = list(files_under(path) if path.is_dir() else files_of(path) if is_bot else [path])
    if outside := [file for file in files if not file.is_relative_to(root)]:
        raise InputError(f"{path.name} needs {outside[0]}; submit a folder that holds both")
    if sum(file.stat().st_size for file in files) > max(LARGEST_UPLOAD, MAX_UNPACKED):
        raise InputError(f"{path} is larger than the limit of {format_size(LARGEST_UPLOAD)}")
    if files == [path]:
        return path.name, path.read_bytes()
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for file in files:
            archive.writestr(file.relative_to(root).as_posix(), file.read_bytes())
    return "bot.zip", packed.getvalue()


def enter_upload(config: RunConfig, name: str, content: bytes) -> Entrant:
    """Nothing that its sender wrote becomes a spec, an option or a path. Raises `InputError`."""
    name = re.sub(r"[^\w.-]", "_", PureWindowsPath(name).name, flags=re.ASCII)[-60:].lstrip(".-")
    if not name.lower().endswith(SUFFIXES):
        raise InputError("a bot is handed in as a Python file, a notebook or a zip file")
    game = parse_game(config.game)
    with TemporaryDirectory(prefix="plycourt-") as scratch:
        received, folder = Path(scratch, name), Path(scratch, UPLOAD)
        try:
            received.write_bytes(content)
            gather({name: received}, folder, SizeAllowance(MAX_UNPACKED, MAX_SOURCE))
        except OSError as error:
            blame_host(error)
            raise InputError(f"it cannot be unpacked: {error.strerror}") from None
        require_python(folder)
        while [inner.is_dir() for inner in folder.iterdir()] == [True]:  # a zip file's own name
            (folder,) = folder.iterdir()
        spec = parse_submission(folder.rename(Path(scratch, "bot")), "", game)
        if spec.problem:
            raise InputError(spec.problem.replace(scratch, ""))
        field = Field(name, [Submission(spec, download=Path(UPLOAD), place=Path(UPLOAD))])
        options, terms = EntryOptions(sandbox=config.sandbox), structs.replace(config, entrants=())
        (entrant,) = enter_fields([field], game, config.limits, options, run=terms).players
    return entrant


def export_bots(results: Results, folder: Path) -> Iterator[str]:
    """A folder for each student's version that plays. It yields the names of those with none."""
    if folder.exists():
        raise InputError(f"{folder} already exists; remove it or choose another --export")
    register, taken = Membership(results.config), set[str]()
    make_folder(folder)
    for member in register.plan.members:
        if member.playing is None:
            yield member.name
            continue
        stem = re.sub(r"[^\w ()'-]+", "", member.name).strip() or "student"
        names = chain([stem], (f"{stem}-{number}" for number in count(2)))
        taken.add((own := next(name for name in names if name.casefold() not in taken)).casefold())
        for file in results.files(register.entrant(member.playing).digest):
            if ".." in (place := PurePosixPath(file.name)).parts or place.is_absolute():
                raise InputError(f"{results.path} is damaged: a bot has a file outside its folder")
            make_folder((folder / own / place).parent)
            write_new(folder / own / place, file.content or b"")
