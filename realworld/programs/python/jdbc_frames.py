"""JayDeBeApi fills an H2 database, and pandas reads from it."""

import sys

import jaydebeapi
import pandas

with jaydebeapi.connect("org.h2.Driver", "jdbc:h2:mem:", ["sa", ""], sys.argv[1]) as connection:
    cursor = connection.cursor()
    cursor.execute(
        "create table sales (id int primary key, town varchar, price decimal(9, 2), weight double, units bigint,"
        " paid boolean, sold date, opens time, changed timestamp, photo varbinary)"
    )
    rows = [
        (1, "Zürich", 3.5, 0.25, 2**40, True, "2024-02-29", "08:30:00", "2024-02-29 12:00:01.5", b"PNG"),
        (2, "서울", 12, 1e10, -1, False, "1969-12-31", "23:59:59", "1999-12-31 23:59:59", b""),
        (3, *[None] * 9),
    ]
    cursor.executemany(f"insert into sales values ({', '.join('?' * 10)})", rows)
    print(cursor.rowcount)

    cursor.execute("select * from sales where id < ? order by id", [3])
    print([(column[0], column[2:]) for column in cursor.description])
    for *values, photo in cursor.fetchall():
        print([(type(value).__name__, value) for value in values], bytes(photo))

    frame = pandas.read_sql("select * except (photo) from sales order by id", connection, parse_dates=["SOLD"])
    print(frame.to_string(), frame.dtypes.to_dict(), frame["PRICE"].sum())

    try:
        cursor.execute("insert into sales (id) values (1)")
    except jaydebeapi.DatabaseError as error:
        print(type(error).__name__, error)
