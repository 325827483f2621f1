"""Runs the batches of one job as Spark tasks. Each starts a worker on its executor, and watches it."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

GLANCE = 0.05
IDLE = b"\xff" * 8

Status = Any
Outcome = tuple[Status, dict[str, bytes]]


def watch(worker: subprocess.Popen[bytes], progress: Path, time_limit: float, starting: float) -> bool:
    """Waits for the worker to end. False if it stayed on one value for too long."""
    seen, since = IDLE, time.monotonic() + starting
    while time.monotonic() - since <= time_limit:
        try:
            worker.wait(GLANCE)
            return True
        except subprocess.TimeoutExpired:
            if (now := progress.read_bytes()) != seen:
                seen, since = now, time.monotonic()
    worker.kill()
    worker.wait()
    return False


def attempt(job: dict[str, Any], source: bytes, folder: Path) -> Status:
    script, project = Path(job["script"]), Path(job["project"])
    # An executor that does not see the project gets a copy of the script alone.
    if not script.is_file() or script.read_bytes() != source:
        project = folder / "project"
        project.mkdir(exist_ok=True)
        script = project / script.name
        script.write_bytes(source)
    (folder / "progress").write_bytes(IDLE)
    command = [job["interpreter"], folder / job["harness_name"], folder, *job["arguments"], script]
    environment = {**os.environ, "TMPDIR": str(folder)}
    with open(folder / "order", "rb") as order, open(folder / "printed", "ab") as printed:
        try:
            worker = subprocess.Popen(command, cwd=project, env=environment, stdin=order, stdout=printed, stderr=printed)
        except OSError as error:
            return {"no_interpreter": f"an executor cannot start `{job['interpreter']}`: {error.strerror}"}
    if not watch(worker, folder / "progress", job["time_limit"], job["starting"]):
        return "timed_out"
    return "replied" if (folder / "reply").stat().st_size else {"died": f"exit status: {worker.returncode}"}


def run_task(job: dict[str, Any], source: bytes, request: bytes) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="exl-") as name:
        folder = Path(name)
        (folder / job["harness_name"]).write_text(job["harness"], encoding="utf-8")
        for file, contents in {"request": request, "order": job["order"].encode(), "reply": b""}.items():
            (folder / file).write_bytes(contents)
        status = attempt(job, source, folder)
        if isinstance(status, dict) and "died" in status:
            status = attempt(job, source, folder)
        return status, {file: (folder / file).read_bytes() for file in ("reply", "progress", "printed")}


def main(spark: SparkSession, job: dict[str, Any]) -> None:
    folder, source = Path(job["folder"]), Path(job["script"]).read_bytes()
    requests = [(folder / f"{task}.request").read_bytes() for task in range(job["tasks"])]
    spark.sparkContext.setJobDescription(f"exl: {job['arguments'][0]}")
    tasks = spark.sparkContext.parallelize(requests, len(requests))
    outcomes = tasks.map(lambda request: run_task(job, source, request)).collect()
    spark.sparkContext.setJobDescription("exl")
    for task, (_, files) in enumerate(outcomes):
        for name, contents in files.items():
            (folder / f"{task}.{name}").write_bytes(contents)
    print(json.dumps([status for status, _ in outcomes]))
