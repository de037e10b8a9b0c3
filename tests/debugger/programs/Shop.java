import java.lang.ref.WeakReference;
import java.util.*;

/** What `Ide` debugs. It finds its stops by the names of methods. */
public class Shop {
    enum Size { SMALL, LARGE }

    record Item(String name, int price) {}

    interface Priced {
        int VAT = Integer.parseInt("20");

        static int taxed(int price) {
            return price + price * VAT / 100;
        }

        default String label() {
            return "priced";
        }
    }

    static class Shelf<T extends Comparable<T>> implements Priced {
        final List<T> goods = new ArrayList<>();
        int visits;

        <U extends T> int add(U good, List<? super U>[] more) {
            Map<String, List<T>> index = Map.of("all", goods);
            goods.add(good);
            return ++visits + index.size();
        }

        @Override
        public String label() {
            return "shelf " + goods;
        }
    }

    /** Defines a copy of Guest, which can be unloaded. */
    static class Loader extends ClassLoader {
        Class<?> define() throws Exception {
            byte[] bytes = Shop.class.getResourceAsStream("Shop$Guest.class").readAllBytes();
            return defineClass("Shop$Guest", bytes, 0, bytes.length);
        }
    }

    static class Guest {
        static {
            visit();
        }

        static void visit() {}
    }

    static final Shelf<String> TOP = new Shelf<>(), BOTTOM = new Shelf<>();
    static volatile int sold;
    static boolean awaitsUnloading;
    static Object garbage = new Item("stale", 0);

    static void open(Item item, Size size, long[] takings) {}

    static void close() {}

    static int sell(int number) {
        synchronized (Shop.class) {
            sold++;
        }
        return number;
    }

    static void sellMany() {
        for (int number = 0; number < 20; number++) {
            sell(number);
        }
    }

    static String results() {
        return "" + truth() + letter() + wide() + fraction() + Arrays.toString(array()) + nothing();
    }

    static boolean truth() { return true; }
    static char letter() { return 'x'; }
    static long wide() { return -1L << 40; }
    static double fraction() { return 0.5; }
    static int[] array() { return new int[2]; }
    static Object nothing() { return null; }

    static WeakReference<Object> host() throws Exception {
        return new WeakReference<>(Class.forName("Shop$Guest", true, new Loader().define().getClassLoader()));
    }

    static int descend(int depth) {
        return depth == 0 ? sell(0) : descend(depth - 1) + 1;
    }

    public static void main(String[] args) throws Exception {
        long[] takings = {1, 2, 3, 4};
        open(new Item("tea", Priced.taxed(10)), Size.LARGE, takings);
        for (String good : List.of("a", "b", "c")) {
            TOP.add(good, null);
            BOTTOM.add(good.toUpperCase(), null);
        }
        System.out.println(results());
        Thread[] clerks = {new Thread(Shop::sellMany, "Ann"), new Thread(Shop::sellMany, "Bob")};
        for (Thread clerk : clerks) {
            clerk.start();
        }
        for (Thread clerk : clerks) {
            clerk.join();
        }
        WeakReference<Object> guest = host();
        descend(300);
        garbage = null;
        do {
            System.gc();
        } while (awaitsUnloading && guest.get() != null);
        close();
        System.out.println("sold " + sold + " " + Arrays.toString(takings) + " " + TOP.goods);
    }
}
