"""Fetches a run's files and reads them into typed tables."""

from pathlib import Path

from agent.errors import InputError
from agent.models import Phrase, ReadOptions, Table
from agent.tables import read_file
from bot.workflow.moves import move_run
from bot.workflow.step import Step
from storage.records import Run, Upload

MEGABYTE = 1024 * 1024


def read(step: Step, run: Run) -> None:
    uploads = [step.store.uploads.get(upload_id) for upload_id in run.upload_ids]
    unread = [upload for upload in uploads if not upload.tables]
    errors: list[InputError] = []
    for upload in unread:
        try:
            _read_upload(step, upload)
        except InputError as error:
            errors.append(error)
    if errors and len(errors) == len(unread):
        raise errors[0]
    tables = with_distinct_names([table for upload in uploads for table in upload.tables])
    for failure in errors:
        tables[0].warnings.append(
            Phrase(
                en=f"A file was left out. {failure.phrase.en}",
                ja=f"読み込めなかったファイルがあります。{failure.phrase.ja}",
            )
        )
    with step.commit():
        for upload in unread:
            step.store.uploads.update(upload, attachment=upload.attachment, tables=upload.tables)
        move_run(
            step, run, "planning", tables=tables, upload_ids=[item.id for item in uploads if item.tables]
        )


def _read_upload(step: Step, upload: Upload) -> None:
    original = step.folder / "uploads" / str(upload.id) / "original"
    if not (original.exists() and upload.attachment.name):
        original.parent.mkdir(parents=True, exist_ok=True)
        partial = original.with_suffix(".partial")
        limit = step.settings.max_file_mb * MEGABYTE
        upload.attachment.name = step.services.files.fetch(upload.attachment, partial, limit)
        partial.replace(original)
    folder = original.with_name(f"reading-{step.job.id}")
    upload.tables = read_tables(step, original, upload.attachment.name, folder, upload.options)


def read_tables(step: Step, file: Path, name: str, folder: Path, options: ReadOptions) -> list[Table]:
    folder.mkdir(parents=True, exist_ok=True)
    tables = read_file(file, name, folder, options, step.settings.read_limits, step.cancel)
    prefix = folder.relative_to(step.folder).as_posix()
    return [table.model_copy(update={"file": f"{prefix}/{table.file}"}) for table in tables]


def with_distinct_names(tables: list[Table]) -> list[Table]:
    named: dict[str, Table] = {}
    for table in tables:
        name, copies = table.name, 1
        while name in named:
            copies += 1
            name = f"{table.name}_{copies}"
        named[name] = table.model_copy(update={"name": name}, deep=True)
    return list(named.values())
