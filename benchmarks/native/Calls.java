import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** Prints the nanoseconds that one call between Java and C takes. The arguments are calls.c's library and a kind. */
public class Calls {
    static final long BATCH_NANOSECONDS = 500_000_000;

    /** Counts up to its argument, with one call for each step. */
    interface Counter {
        int countTo(int times) throws Throwable;
    }

    static native int incrementInC(int number);

    native int callBack(int times);

    int increment(int number) {
        return number + 1;
    }

    static int jniCalls(int times) {
        int number = 0;
        for (int i = 0; i < times; i++) number = incrementInC(number);
        return number;
    }

    /** A class of its own, so that the handles are constants and the JNI kinds do without the linker. */
    static class Foreign {
        static final FunctionDescriptor INT_TO_INT = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
        static final MethodHandle INCREMENT = find("increment", INT_TO_INT);
        static final MethodHandle APPLY = find("apply_repeatedly", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT));

        static MethodHandle find(String name, FunctionDescriptor descriptor) {
            return Linker.nativeLinker().downcallHandle(SymbolLookup.loaderLookup().findOrThrow(name), descriptor);
        }

        static int downcalls(int times) throws Throwable {
            int number = 0;
            for (int i = 0; i < times; i++) number = (int) INCREMENT.invokeExact(number);
            return number;
        }

        static Counter upcalls() throws ReflectiveOperationException {
            MethodHandle target = MethodHandles.lookup().bind(new Calls(), "increment", INT_TO_INT.toMethodType());
            MemorySegment stub = Linker.nativeLinker().upcallStub(target, INT_TO_INT, Arena.global());
            return times -> (int) APPLY.invokeExact(stub, times);
        }
    }

    static long nanoseconds(Counter counter, int times) throws Throwable {
        long start = System.nanoTime();
        if (counter.countTo(times) != times) throw new AssertionError("the count is wrong");
        return System.nanoTime() - start;
    }

    public static void main(String[] args) throws Throwable {
        System.load(args[0]);
        Counter counter = switch (args[1]) {
            case "call" -> Calls::jniCalls;
            case "callback" -> new Calls()::callBack;
            case "downcall" -> Foreign::downcalls;
            case "upcall" -> Foreign.upcalls();
            default -> throw new IllegalArgumentException(args[1]);
        };
        // The first call links. The batches that find the size are the warm-up.
        counter.countTo(1);
        int times = 1000;
        for (long total = 0; total < 4 * BATCH_NANOSECONDS; ) {
            long elapsed = nanoseconds(counter, times);
            total += elapsed;
            if (elapsed < BATCH_NANOSECONDS / 2) times *= 2;
        }
        System.out.println((double) nanoseconds(counter, times) / times);
    }
}
