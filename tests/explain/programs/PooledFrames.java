// Takes direct buffers from Netty's pool, and releases them only if the argument is "released".
import io.netty.buffer.*;

public class PooledFrames {
    public static void main(String[] args) {
        ByteBufAllocator pool = new PooledByteBufAllocator(true);
        for (int i = 0; i < 400; i++) {
            ByteBuf frame = pool.directBuffer(256 * 1024).writeInt(i);
            if (args[0].equals("released")) frame.release();
        }
    }
}
