"""PySpark in local mode writes Parquet, reads it back and sums it. It starts the `java` of JAVA_HOME."""

import datetime
import decimal
from pathlib import Path

from pyspark.sql import SparkSession, functions

spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .config("spark.sql.shuffle.partitions", "2")
    .config("spark.sql.session.timeZone", "UTC")
    .getOrCreate()
)
towns, start = ("Zürich", "서울", None), datetime.date(2024, 2, 1)
rows = [(n, towns[n % 3], decimal.Decimal(n) / 4, start + datetime.timedelta(n), [n, n * n]) for n in range(100)]
spark.createDataFrame(rows, "id long, town string, price decimal(9,2), day date, powers array<int>").write.parquet(
    "sales"
)
print(sorted("".join(path.suffixes) for path in Path("sales").glob("part-*")))

sales = spark.read.parquet("sales")
print(sales.schema.simpleString())
print(*sales.where("id > 96").collect(), sep="\n")
sales.groupBy("town").agg(functions.sum("price"), functions.max("day")).orderBy("town").show()
spark.stop()
