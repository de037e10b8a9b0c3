import java.io.*;
import java.lang.management.ManagementFactory;
import java.util.function.IntUnaryOperator;

/** Loads, uses and drops a class through many loaders, never asking for a collection. Prints a table of what is held. */
public class Loaders {
    public static class Plugin implements IntUnaryOperator {
        static final int[] STATE = new int[1000];

        @Override public int applyAsInt(int round) {
            IntUnaryOperator length = number -> ("round " + number).length();
            return STATE[round % STATE.length] += length.applyAsInt(round);
        }
    }

    static class Isolated extends ClassLoader {
        IntUnaryOperator create() throws Exception {
            try (InputStream in = Loaders.class.getResourceAsStream("Loaders$Plugin.class")) {
                byte[] bytes = in.readAllBytes();
                return (IntUnaryOperator) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
            }
        }
    }

    static long residentMegabytes() throws IOException {
        try (BufferedReader status = new BufferedReader(new FileReader("/proc/self/status"))) {
            String line = status.lines().filter(each -> each.startsWith("VmRSS")).findAny().orElseThrow();
            return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
        }
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[0]);
        System.out.println("| Loaders | Resident MB | Open descriptors | Classes unloaded |\n|---|---|---|---|");
        for (int round = 1; round <= count; round++) {
            new Isolated().create().applyAsInt(round);
            if (round % (count / 5) == 0) {
                System.out.printf("| %d | %d | %d | %d |%n", round, residentMegabytes(), new File("/proc/self/fd").list().length,
                        ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
            }
        }
    }
}
