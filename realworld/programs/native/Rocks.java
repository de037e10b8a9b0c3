import java.nio.ByteBuffer;
import org.rocksdb.AbstractComparator;
import org.rocksdb.ComparatorOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.StringAppendOperator;

/** RocksDB with a comparator in Java, which its own threads call as they flush and compact. */
public class Rocks {
    static class Backwards extends AbstractComparator {
        final Thread main = Thread.currentThread();
        volatile boolean ranOnAnotherThread;

        Backwards(ComparatorOptions options) {
            super(options);
        }

        @Override public String name() {
            return "backwards";
        }

        @Override public int compare(ByteBuffer left, ByteBuffer right) {
            if (Thread.currentThread() != main) ranOnAnotherThread = true;
            return right.compareTo(left);
        }
    }

    public static void main(String[] args) throws RocksDBException {
        RocksDB.loadLibrary();
        try (var settings = new ComparatorOptions(); var order = new Backwards(settings);
                var append = new StringAppendOperator('+'); var options = new Options()) {
            options.setComparator(order).setMergeOperator(append);
            try {
                RocksDB.open(options, "absent").close();
            } catch (RocksDBException e) {
                System.out.println(e.getStatus().getCode() + ": " + e.getMessage());
            }
            try (var db = RocksDB.open(options.setCreateIfMissing(true), "db"); var flush = new FlushOptions()) {
                for (int number = 0; number < 200; number++) {
                    db.merge(("key " + number % 50).getBytes(), Integer.toString(number).getBytes());
                    if (number % 100 == 99) db.flush(flush);
                }
                db.delete("key 8".getBytes());
                db.compactRange();
                try (var entries = db.newIterator()) {
                    entries.seekToFirst();
                    for (int i = 0; i < 4; i++, entries.next()) {
                        System.out.println(new String(entries.key()) + " = " + new String(entries.value()));
                    }
                }
            }
            System.out.println("compared on another thread: " + order.ranOnAnotherThread);
        }
    }
}
