import com.sun.jna.Callback;
import com.sun.jna.LastErrorException;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;
import com.sun.jna.ptr.LongByReference;
import com.sun.jna.ptr.PointerByReference;
import java.lang.ref.Reference;
import java.util.Arrays;

/** The C library through JNA: calls, structures, errno, and callbacks on this thread and on one that C starts. */
public class Jna {
    @Structure.FieldOrder({"quotient", "remainder"})
    public static class Division extends Structure implements Structure.ByValue {
        public int quotient, remainder;
    }

    @Structure.FieldOrder({"fields", "offset", "zone"})
    public static class Time extends Structure {
        public int[] fields = new int[9];
        public long offset;
        public String zone;
    }

    public interface Comparison extends Callback {
        int invoke(Pointer left, Pointer right);
    }

    public interface Routine extends Callback {
        Pointer invoke(Pointer argument);
    }

    public interface C extends Library {
        long strlen(String text);
        int snprintf(byte[] buffer, long size, String format, Object... values);
        Division div(int dividend, int divisor);
        Pointer gmtime_r(LongByReference seconds, Time result);
        int chdir(String path) throws LastErrorException;
        void qsort(int[] items, long count, long size, Comparison comparison);
        int pthread_create(LongByReference thread, Pointer attributes, Routine routine, Pointer argument);
        int pthread_join(long thread, PointerByReference result);
    }

    static native double atof(String text);

    public static void main(String[] args) {
        C c = Native.load("c", C.class);
        System.out.println(c.strlen("na\u00efve"));
        byte[] buffer = new byte[64];
        c.snprintf(buffer, buffer.length, "%s %d %.3f", "text", 42, Math.PI);
        System.out.println(Native.toString(buffer));
        Division division = c.div(47, 5);
        System.out.println(division.quotient + " " + division.remainder);
        Time time = new Time();
        c.gmtime_r(new LongByReference(1_000_000_000), time);
        System.out.println(Arrays.toString(time.fields) + " " + time.zone);
        try {
            c.chdir("absent");
        } catch (LastErrorException e) {
            System.out.println(e);
        }

        int[] items = {5, -3, 9, 0, 7, 2};
        c.qsort(items, items.length, Integer.BYTES, (left, right) -> Integer.compare(left.getInt(0), right.getInt(0)));
        System.out.println(Arrays.toString(items));

        Thread main = Thread.currentThread();
        Routine routine = argument -> {
            System.out.println("on another thread: " + (Thread.currentThread() != main));
            return argument.share(1);
        };
        var thread = new LongByReference();
        var result = new PointerByReference();
        c.pthread_create(thread, null, routine, new Pointer(41));
        c.pthread_join(thread.getValue(), result);
        Reference.reachabilityFence(routine);
        System.out.println(result.getValue());

        Native.register("c");
        System.out.println(atof("2.5e3"));
    }
}
