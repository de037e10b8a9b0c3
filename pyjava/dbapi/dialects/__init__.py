"""How values and errors cross a driver: as JDBC specifies, or as a driver that departs from it needs."""

from pyjava.dbapi.dialects.h2 import H2
from pyjava.dbapi.dialects.postgresql import PostgreSql
from pyjava.dbapi.dialects.sqlite import Sqlite
from pyjava.dbapi.dialects.standard import Dialect

# By the name of the driver, since others for the same database have other habits.
BY_DRIVER: dict[str, type[Dialect]] = {
    "H2 JDBC Driver": H2,
    "PostgreSQL JDBC Driver": PostgreSql,
    "SQLite JDBC": Sqlite,
}
