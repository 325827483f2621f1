"""Reads Spark's settings and then statements from standard input, each as a line of JSON, and runs them."""

import json
import logging
import sys
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession


def summary(error: Exception) -> str:
    """Only the first lines say what is wrong; a plan or a Java stack follows them."""
    return "\n".join(line[:400] for line in str(error).strip().splitlines()[:3])


def perform(spark: SparkSession, request: str | dict[str, Any]) -> None:
    """Runs a statement, or the function `main` of a Python program."""
    if isinstance(request, str):
        spark.sql(request)
        return
    # Under this name, Spark sends the program's functions to the executors whole.
    names: dict[str, Any] = {"__name__": "__main__"}
    exec(request["call"], names)  # noqa: S102
    names["main"](spark, request["with"])


def main() -> None:
    settings: dict[str, str] = json.loads(sys.stdin.buffer.readline())
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    logging.disable()
    print("exl: done", flush=True)
    for line in sys.stdin.buffer:
        try:
            perform(spark, json.loads(line))
            print("exl: made")
        except (PySparkException, Py4JJavaError) as error:
            print(summary(error), file=sys.stderr, flush=True)
        print("exl: done", flush=True)


try:
    main()
except Exception as error:  # noqa: BLE001
    sys.exit(summary(error))
