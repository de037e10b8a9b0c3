import java.math.BigDecimal;
import java.sql.*;
import java.time.LocalDate;
import java.util.Random;

/** `write NAME` fills a database file, and `read NAME` queries it. */
public class Ledger {
    static void write(Connection db) throws SQLException {
        db.createStatement().execute("""
                create table account(id int primary key, name varchar(40), opened date);
                create table entry(id identity, account int references account, amount decimal(12, 2), note clob);
                create index on entry(amount)""");
        db.setAutoCommit(false);
        Random random = new Random(1);
        PreparedStatement account = db.prepareStatement("insert into account values(?, ?, ?)");
        for (int id = 0; id < 200; id++) {
            account.setInt(1, id);
            account.setString(2, "Zoë №" + Integer.toString(random.nextInt(1 << 20), 36));
            account.setObject(3, LocalDate.of(2000, 1, 1).plusDays(random.nextInt(9000)));
            account.execute();
        }
        PreparedStatement entry = db.prepareStatement("insert into entry(account, amount, note) values(?, ?, ?)");
        for (int n = 0; n < 20_000; n++) {
            entry.setInt(1, random.nextInt(200));
            entry.setBigDecimal(2, BigDecimal.valueOf(random.nextInt(2_000_000) - 1_000_000, 2));
            entry.setString(3, "entry " + n);
            entry.execute();
            if (n % 1000 == 0) db.commit();
        }
        db.commit();
        db.createStatement().execute("delete from entry");
        db.rollback();
        System.out.println(db.createStatement().executeUpdate("update entry set amount = 0 where amount > 9000"));
        db.commit();
    }

    static void show(Connection db, String query) throws SQLException {
        ResultSet rows = db.createStatement().executeQuery(query);
        while (rows.next()) {
            for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                System.out.print(rows.getString(column) + " | ");
            }
            System.out.println();
        }
    }

    public static void main(String[] args) throws Exception {
        try (Connection db = DriverManager.getConnection("jdbc:h2:./" + args[1])) {
            if (args[0].equals("write")) write(db);
            show(db, "select count(*), sum(amount), max(length(note)) from entry");
            show(db, """
                    select name, opened, sum(amount) total, rank() over (order by sum(amount) desc)
                    from account join entry on entry.account = account.id group by name, opened order by total desc limit 5""");
            show(db, "select id, amount, note from entry where amount between 10 and 15 order by amount, id");
        }
    }
}
