"""Reads Spark's settings and then statements from standard input, each as a line of JSON, and runs them."""

import json
import logging
import sys

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession


def summary(error: Exception) -> str:
    """Only the first lines say what is wrong; a plan or a Java stack follows them."""
    return "\n".join(line[:400] for line in str(error).strip().splitlines()[:3])


def main() -> None:
    settings: dict[str, str] = json.loads(sys.stdin.buffer.readline())
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    logging.disable()
    print("exl: done", flush=True)
    for line in sys.stdin.buffer:
        try:
            spark.sql(json.loads(line))
            print("exl: made")
        except (PySparkException, Py4JJavaError) as error:
            print(summary(error), file=sys.stderr, flush=True)
        print("exl: done", flush=True)


try:
    main()
except Exception as error:
    sys.exit(summary(error))
