import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import jnr.posix.FileStat;
import jnr.posix.POSIX;
import jnr.posix.POSIXFactory;

/** System calls through jnr-posix, whose jffi registers machine code that it generates as native methods. */
public class Posix {
    public static void main(String[] args) throws IOException {
        POSIX posix = POSIXFactory.getNativePOSIX();
        if (!posix.isNative()) throw new AssertionError("jnr-posix does without native calls");
        System.out.println("same process: " + (posix.getpid() == ProcessHandle.current().pid()));
        Files.writeString(Path.of("note"), "twelve bytes");
        posix.chmod("note", 0640);
        posix.symlink("note", "link");
        FileStat status = posix.stat("link");
        System.out.printf("%s: %o, %d bytes%n", posix.readlink("link"), status.mode(), status.st_size());
        System.out.println(posix.unlink("absent") + " " + posix.strerror(posix.errno()));

        int[] ends = new int[2];
        byte[] received = new byte[4];
        posix.pipe(ends);
        posix.write(ends[1], "ping".getBytes(), 4);
        System.out.println(posix.read(ends[0], received, 4) + " " + new String(received));
    }
}
