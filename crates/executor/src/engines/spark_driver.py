"""Reads Spark's settings and then statements from standard input, each as a line of JSON, and runs them."""

import contextlib
import json
import sys

from pyspark.sql import SparkSession


def main() -> None:
    settings: dict[str, str] = json.loads(sys.stdin.buffer.readline())
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    print("exl: done", flush=True)
    for line in sys.stdin.buffer:
        match json.loads(line):
            case {"attempt": statement}:
                with contextlib.suppress(Exception):
                    spark.sql(statement)
                    print("exl: made")
            case statement:
                spark.sql(statement)
        print("exl: done", flush=True)


try:
    main()
except Exception as error:
    # Only the first lines say what is wrong; a plan or a Java stack follows them.
    sys.exit("\n".join(line[:400] for line in str(error).strip().splitlines()[:3]))
