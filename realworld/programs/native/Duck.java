import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.duckdb.DuckDBConnection;

/** DuckDB takes rows from an appender, writes them to Parquet, and queries that file. */
public class Duck {
    static void show(Statement statement, String query) throws SQLException {
        try (ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                int columns = rows.getMetaData().getColumnCount();
                for (int i = 1; i <= columns; i++) System.out.print(rows.getObject(i) + "|");
                System.out.println();
            }
        }
    }

    public static void main(String[] args) throws SQLException {
        var settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false"); // which would download
        try (var connection = (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:", settings);
                Statement statement = connection.createStatement()) {
            statement.execute("create table items (id integer, name varchar, price double)");
            try (var appender = connection.createAppender("main", "items")) {
                for (int id = 0; id < 1000; id++) {
                    appender.beginRow().append(id).append("caf\u00e9 " + id % 3).append(id / 8.0).endRow();
                }
            }
            statement.execute("copy items to 'out/items.parquet'");
            show(statement, """
                select name, sum(id), avg(price), max(price)::decimal(9, 3), list(id order by id)[:3],
                    {'first': min(id)}, date '2020-02-28' + min(id)
                from 'out/items.parquet' group by name order by name""");
            try {
                show(statement, "select 'tea'::integer");
            } catch (SQLException e) {
                System.out.println(e);
            }
        }
    }
}
