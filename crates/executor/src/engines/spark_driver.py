"""Reads Spark's settings and then statements from standard input, each as a line of JSON, and runs them."""

import json
import sys

from pyspark.sql import SparkSession


def main() -> None:
    settings: dict[str, str] = json.loads(sys.stdin.buffer.readline())
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    print("exl: done", flush=True)
    for line in sys.stdin.buffer:
        spark.sql(json.loads(line))
        print("exl: done", flush=True)


try:
    main()
except Exception as error:
    # Only the first lines say what is wrong; a plan or a Java stack follows them.
    sys.exit("\n".join(line[:400] for line in str(error).strip().splitlines()[:3]))
