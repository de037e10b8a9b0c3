// A log stream that takes a lock, which another thread holds while it logs. With "apart" they take turns.
import java.io.OutputStream;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;
import ch.qos.logback.classic.*;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.encoder.EchoEncoder;

public class LoggingKnot {
    static final Lock quota = new ReentrantLock();

    public static void main(String[] args) throws Exception {
        boolean apart = args[0].equals("apart");
        Semaphore writing = new Semaphore(0), counting = new Semaphore(0);
        LoggerContext context = (LoggerContext) org.slf4j.LoggerFactory.getILoggerFactory();
        OutputStreamAppender<ILoggingEvent> appender = new OutputStreamAppender<>();
        appender.setContext(context);
        appender.setEncoder(new EchoEncoder<>());
        appender.setOutputStream(new OutputStream() {
            public void write(int b) {
                writing.release();
                if (!apart) while (counting.availablePermits() == 0) Thread.yield();
                quota.lock();
                quota.unlock();
            }
        });
        appender.start();
        Logger log = context.getLogger("knot");
        log.setAdditive(false);
        log.addAppender(appender);
        Thread writer = new Thread(() -> log.info("first"), "writer");
        Thread counter = new Thread(() -> {
            quota.lock();
            counting.release();
            log.info("second");
            quota.unlock();
        }, "counter");
        writer.start();
        writing.acquire();
        if (apart) writer.join();
        counter.start();
        for (Thread each : new Thread[] {writer, counter}) {
            while (each.isAlive() && (apart || each.getState() != Thread.State.WAITING)) Thread.yield();
        }
        System.out.println("waiting");
        Thread.sleep(Long.MAX_VALUE);
    }
}
