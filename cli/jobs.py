"""`worker`, `jobs` and `download`."""

import shutil
import time
from pathlib import Path

import click

from cli.console import ProgressLine, emit, out_option, say


@click.command()
@click.option("--until-idle", is_flag=True, help="End when there is nothing left to do.")
def worker(until_idle: bool) -> None:
    """Take long jobs from the database, beside a dashboard or on another machine."""
    from data.store.opening import open_store
    from workflows.worker import Worker

    running = Worker(open_store())
    running.start()
    say("Taking jobs." + ("" if until_idle else " Ctrl-C ends this, and loses none."))
    try:
        while not until_idle or running.has_work():
            time.sleep(0.2)
    finally:
        running.stop()


@click.command()
@click.option("--cancel", metavar="JOB", help="Drop what is left of this job.")
@click.option("--resume", metavar="JOB", help="Try a stopped job again.")
@out_option
def jobs(cancel: str | None, resume: str | None) -> None:
    """List long jobs, with how far each is."""
    from workflows import jobs
    from workflows.job_kinds import remarks, tally
    from workflows.workspace import own_workspace

    workspace = own_workspace()
    if cancel:
        jobs.cancel(workspace, cancel)
    if resume:
        jobs.resume(workspace, resume)
    for job in jobs.jobs_of(workspace):
        state = "running" if job.is_running else "stopped" if job.left else "ended"
        emit(f"{job.id}\t{job.kind}\t{job.owner}\t{state}\t{tally(job)}")
        for remark in (*filter(None, [job.stopped_by]), *remarks(job)):
            say(f"{job.id}: {remark}")


@click.command()
@click.option(
    "--to",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also copy them here, for a machine with no internet.",
)
@click.option(
    "--also", multiple=True, metavar="NAME", help="A speech or language model, made ready for use."
)
def download(to: Path | None, also: tuple[str, ...] = ()) -> None:
    """Fetch the encoders and the name tagger now, and replace any that is damaged."""
    from models.converted import converted
    from workflows.downloading import fetch_everything

    for name in fetch_everything(ProgressLine(), to):
        say(f"{name} is ready.")
    for name in also:
        folder = converted(name, ProgressLine())
        if to:
            shutil.copytree(folder, to / Path(name).name, dirs_exist_ok=True)
        say(f"{name} is ready.")


COMMANDS = [worker, jobs, download]
