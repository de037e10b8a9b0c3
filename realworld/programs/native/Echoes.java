import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import java.net.InetAddress;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32;

/** An echo server and its client on loopback, each with a thread that waits in Netty's own epoll_wait. */
public class Echoes {
    static final int SIZE = 300_000;

    @ChannelHandler.Sharable
    static class Echo extends ChannelInboundHandlerAdapter {
        @Override public void channelRead(ChannelHandlerContext context, Object message) {
            context.writeAndFlush(message);
        }
    }

    static class Checksum extends SimpleChannelInboundHandler<ByteBuf> {
        final CRC32 crc = new CRC32();
        int received;

        @Override protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
            crc.update(bytes.nioBuffer());
            received += bytes.readableBytes();
            if (received == SIZE) context.close();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Epoll.ensureAvailability();
        var group = new MultiThreadIoEventLoopGroup(2, EpollIoHandler.newFactory());
        try {
            Channel server = new ServerBootstrap().group(group).channel(EpollServerSocketChannel.class)
                .childHandler(new Echo()).bind(InetAddress.getLoopbackAddress(), 0).sync().channel();
            var checksum = new Checksum();
            Channel client = new Bootstrap().group(group).channel(EpollSocketChannel.class)
                .option(EpollChannelOption.TCP_KEEPIDLE, 77)
                .handler(checksum).connect(server.localAddress()).sync().channel();
            System.out.println("TCP_KEEPIDLE " + client.config().getOption(EpollChannelOption.TCP_KEEPIDLE));
            byte[] message = new byte[SIZE];
            new Random(1).nextBytes(message);
            client.writeAndFlush(Unpooled.wrappedBuffer(message));
            client.closeFuture().sync();
            System.out.println(checksum.received + " bytes, CRC " + checksum.crc.getValue());
        } finally {
            group.shutdownGracefully(0, 60, TimeUnit.SECONDS).sync();
        }
    }
}
