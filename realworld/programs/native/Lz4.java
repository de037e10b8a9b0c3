import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.xxhash.XXHashFactory;

/** LZ4 and xxHash on arrays and on direct buffers. `nativeInstance` has no fallback. */
public class Lz4 {
    public static void main(String[] args) {
        LZ4Factory factory = LZ4Factory.nativeInstance();
        byte[] text = IntStream.range(0, 5000).mapToObj(n -> "item " + n % 700)
            .collect(Collectors.joining()).getBytes();
        byte[] packed = factory.fastCompressor().compress(text);
        byte[] unpacked = factory.safeDecompressor().decompress(packed, text.length);
        System.out.println(factory + ": " + packed.length + " of " + text.length + " " + Arrays.equals(text, unpacked));

        ByteBuffer source = ByteBuffer.allocateDirect(text.length).put(text).flip();
        ByteBuffer target = ByteBuffer.allocateDirect(text.length);
        factory.highCompressor().compress(source, target);
        long hash = XXHashFactory.nativeInstance().hash64().hash(target.flip(), 7);
        System.out.println(target.limit() + " bytes, hash " + hash);
        try {
            factory.safeDecompressor().decompress(Arrays.copyOf(packed, 100), text.length);
        } catch (LZ4Exception e) {
            System.out.println(e);
        }
    }
}
