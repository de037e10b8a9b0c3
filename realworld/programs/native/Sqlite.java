import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HexFormat;
import org.sqlite.Collation;
import org.sqlite.Function;

/** SQLite calls back into a function, an aggregate and a collation, and carries an exception out of one. */
public class Sqlite {
    static class Shout extends Function {
        @Override protected void xFunc() throws SQLException {
            if (value_text(0) == null) throw new SQLException("nothing to shout");
            result(value_text(0).toUpperCase() + "!");
        }
    }

    static class SumOfSquares extends Function.Aggregate {
        long sum;

        @Override protected void xStep() throws SQLException {
            sum += value_long(0) * value_long(0);
        }

        @Override protected void xFinal() throws SQLException {
            result(sum);
        }
    }

    static class Backwards extends Collation {
        @Override protected int xCompare(String left, String right) {
            return right.compareTo(left);
        }
    }

    static void show(Statement statement, String query) {
        try (ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                    Object value = rows.getObject(column);
                    System.out.print((value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value) + "|");
                }
                System.out.println();
            }
        } catch (SQLException e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:out/stock.db");
                Statement statement = connection.createStatement()) {
            Function.create(connection, "shout", new Shout());
            Function.create(connection, "sum_of_squares", new SumOfSquares());
            Collation.create(connection, "backwards", new Backwards());
            statement.execute("create table items (id integer primary key, name text, price real, tag blob)");
            connection.setAutoCommit(false);
            try (PreparedStatement insert = connection.prepareStatement("insert into items values (?, ?, ?, ?)")) {
                for (int id = 1; id <= 500; id++) {
                    insert.setInt(1, id);
                    insert.setString(2, "caf\u00e9 \ud83c\udf75 " + id);
                    insert.setDouble(3, id / 8.0);
                    insert.setBytes(4, new byte[] {0, (byte) id, -1});
                    insert.addBatch();
                }
                insert.executeBatch();
            }
            connection.commit();
            show(statement, "select id, shout(name), price, tag from items order by name collate backwards limit 3");
            show(statement, "select id % 3, sum_of_squares(id), avg(price) from items group by 1");
            show(statement, "select shout(null)");
            show(statement, "select * from absent");
        }
    }
}
