"""The project file: a zip archive of a data file, as it was given, and the choices as JSON."""

import io
import re
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.project.choices import Choices
from mlr_app.project.plain import from_plain, to_plain

VERSION = 1
SUFFIX = ".mlrlab"
MANIFEST = "mlr-lab-project.json"
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError)


@dataclass(frozen=True)
class Project:
    name: str
    data: bytes = field(repr=False)
    choices: Choices
    sample: str | None = None


class _Version(msgspec.Struct):
    version: int


class _Manifest(_Version):
    name: str
    data: str  # its path in the archive
    choices: Any
    sample: str | None = None


def dump_project(project: Project) -> bytes:
    member = "data/" + re.sub(r"[^\w .()-]|^\.", "_", project.name)
    manifest = _Manifest(VERSION, project.name, member, to_plain(project.choices), project.sample)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
        archive.writestr(member, project.data)
    return packed.getvalue()


def parse_project(file: bytes | Path) -> Project | None:
    """None for any other file, which may yet be a table: workbooks are zip archives too."""
    try:
        if isinstance(file, Path) and not file.is_file():  # a pipe can be opened only once
            return None
        archive = zipfile.ZipFile(file if isinstance(file, Path) else io.BytesIO(file))
    except DAMAGE:
        return None
    with archive:
        return _project(archive) if MANIFEST in archive.namelist() else None


def _project(archive: zipfile.ZipFile) -> Project:
    try:
        text = _unpacked(archive, MANIFEST, limits.PROJECT_CHOICES_BYTES)
        if (version := msgspec.json.decode(text, type=_Version).version) > VERSION:
            raise InputError(f"It is of format {version}. Upgrade MLR Lab, which reads {VERSION}.")
        manifest = msgspec.json.decode(text, type=_Manifest)
        choices = from_plain(manifest.choices, Choices)
        if choices.spec:  # an unfinished model opens, but no control could show such a value
            choices.spec.validate_ranges()
        data = _unpacked(archive, manifest.data, limits.UPLOAD_BYTES)
    except InputError as error:
        raise InputError(f"The project cannot be used. {error}") from error
    except DAMAGE as error:
        raise InputError("The project file is damaged. Save or download it again.") from error
    return Project(manifest.name, data, choices, manifest.sample)


def _unpacked(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    entry = archive.getinfo(name)
    if entry.file_size > limit:
        raise InputError(f"{name} is larger than the limit of {limit // limits.MEGABYTE} MB.")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile  # the other methods unpack with no bound on memory
    with archive.open(entry) as member:
        return member.read(entry.file_size)
