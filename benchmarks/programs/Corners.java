import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.*;

/** What is cheap on HotSpot and has to be made so here. `Corners NAME ROUNDS` is used as `Shapes` is. */
public class Corners {
    static final int[] FEW = new int[3];

    static int element(int index) { return FEW[index]; }

    static long bounds() {
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            try {
                sum += element(3 + i % 7);
            } catch (ArrayIndexOutOfBoundsException e) {
                escaped = e;
                sum += i;
            }
        }
        return sum;
    }

    static final VarHandle COUNT, LAST;

    static {
        try {
            COUNT = MethodHandles.lookup().findVarHandle(Corners.class, "count", long.class);
            LAST = MethodHandles.lookup().findVarHandle(Corners.class, "last", String.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    volatile long count;
    volatile String last = "";

    static long handles() {
        Corners holder = new Corners();
        for (int i = 0; i < 1000; i++) {
            COUNT.getAndAdd(holder, (long) i);
            LAST.compareAndSet(holder, (String) LAST.getAcquire(holder), i % 2 == 0 ? "even" : "odd");
        }
        return holder.count + holder.last.length();
    }

    static Object escaped;

    static long locks() {
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            synchronized (escaped = new Object()) { sum += i; }
        }
        return sum;
    }

    static long below(int depth) {
        if (depth > 0) return below(depth - 1);
        long sum = 0;
        for (int i = 0; i < 100; i++) sum += StackWalker.getInstance().walk(frames -> frames.limit(2).count());
        return sum;
    }

    static long walker() { return below(200); }

    static final List<Integer> LINE = new ArrayList<>(Collections.nCopies(10_000, 1));

    static long front() {
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            LINE.add(0, i);
            sum += LINE.remove(0);
        }
        return sum;
    }

    static volatile boolean isOver;

    /** Prints the milliseconds of 300 round trips, alone and then beside two threads that compute. */
    static void executor() throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        for (int round = 0; round < 4; round++) {
            if (round == 2) {
                for (int i = 0; i < 2; i++) new Thread(() -> { for (long x = 1; !isOver || x == 0; ) x = x * 31 + 7; }).start();
            }
            long start = System.nanoTime();
            for (int i = 0; i < 300; i++) pool.submit(() -> 1).get();
            if (round % 2 == 1) System.out.println((System.nanoTime() - start) / 1e6);
            Thread.sleep(500);
        }
        isOver = true;
        pool.shutdown();
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            executor();
            return;
        }
        var corner = Corners.class.getDeclaredMethod(args[0]);
        long checksum = 0, start = System.nanoTime();
        for (int round = Integer.parseInt(args[1]); round > 0; round--) checksum = checksum * 31 + (Long) corner.invoke(null);
        System.err.println((System.nanoTime() - start) / 1000);
        System.out.println(checksum);
    }
}
