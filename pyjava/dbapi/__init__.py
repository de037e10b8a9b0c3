"""JDBC as a DB-API 2.0 module. docs/dbapi.md is the manual."""
