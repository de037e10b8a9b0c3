import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** `NAME,NAME MAIN_CLASS ARGUMENTS` runs a program, and fails if it ends without those native libraries in memory. */
public class RequireLibraries {
    static void require(String[] names) {
        try {
            String mappings = Files.readString(Path.of("/proc/self/maps"));
            for (String name : names) {
                if (mappings.lines().anyMatch(line -> line.contains(" r-xp ") && line.contains("/" + name))) continue;
                System.out.println(name + " was not loaded");
                Runtime.getRuntime().halt(1);
            }
        } catch (IOException e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    public static void main(String[] args) throws Exception {
        // A hook, since a command-line tool ends with System.exit.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> require(args[0].split(","))));
        Object arguments = Arrays.copyOfRange(args, 2, args.length);
        Class.forName(args[1]).getMethod("main", String[].class).invoke(null, arguments);
    }
}
