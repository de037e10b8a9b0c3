import java.util.concurrent.locks.LockSupport;

/** Threads in each state, and the monitors that they hold or want. */
public class Crowd {
    static class Lock {
        @Override
        public String toString() {
            return "a lock";
        }
    }

    static final Lock HELD = new Lock(), AWAITED = new Lock();
    static volatile boolean isOver;

    /** On one line, since HotSpot's interpreter shows a blocked thread one instruction further on. */
    static void block() {
        synchronized (HELD) { isOver = true; }
    }

    static void await() {
        synchronized (AWAITED) {
            try {
                AWAITED.wait();
            } catch (InterruptedException e) {
                return;
            }
        }
    }

    static void park() {
        while (!isOver) {
            LockSupport.park();
        }
    }

    static void sleep() {
        try {
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException e) {
            isOver = true;
        }
    }

    static Thread start(ThreadGroup group, String name, Runnable job, Thread.State state, String place) {
        Thread thread = new Thread(group, job, name);
        thread.start();
        while (thread.getState() != state || !thread.getStackTrace()[0].getMethodName().startsWith(place)) {
            Thread.yield();
        }
        return thread;
    }

    static synchronized void hold() {
        synchronized (HELD) {
            System.out.println("holding"); // @holding
        }
    }

    public static void main(String[] args) throws Exception {
        ThreadGroup group = new ThreadGroup("crowd");
        Thread waiter = start(group, "waiter", Crowd::await, Thread.State.WAITING, "wait");
        Thread parker = start(group, "parker", Crowd::park, Thread.State.WAITING, "park");
        Thread sleeper = start(group, "sleeper", Crowd::sleep, Thread.State.TIMED_WAITING, "sleep");
        synchronized (HELD) {
            start(group, "blocked", Crowd::block, Thread.State.BLOCKED, "block");
            hold();
        }
        waiter.join(); // until a debugger interrupts it
        sleeper.interrupt();
        sleeper.join();
        LockSupport.unpark(parker);
    }
}
