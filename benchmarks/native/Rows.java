import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** `write FILE COUNT` makes a database. `read FILE` prints a checksum of its rows, then the seconds that they took. */
public class Rows {
    static void write(Statement statement, int count) throws SQLException {
        statement.execute("create table items (id integer primary key, name text, price real)");
        statement.execute("""
            with recursive numbers(n) as (select 1 union all select n + 1 from numbers limit %d)
            insert into items select n, 'item number ' || n, n / 4.0 from numbers""".formatted(count));
    }

    static void read(Statement statement) throws SQLException {
        long start = System.nanoTime(), checksum = 0;
        try (ResultSet rows = statement.executeQuery("select id, name, price from items")) {
            while (rows.next()) checksum += rows.getInt(1) + rows.getString(2).length() + (long) rows.getDouble(3);
        }
        long elapsed = System.nanoTime() - start;
        System.out.println(checksum);
        System.out.println(elapsed / 1e9);
    }

    public static void main(String[] args) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + args[1]);
                Statement statement = connection.createStatement()) {
            if (args[0].equals("write")) write(statement, Integer.parseInt(args[2]));
            else read(statement);
        }
    }
}
