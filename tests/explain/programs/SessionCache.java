// A cache of sessions that has no bound, unless the argument is "bounded".
import com.google.common.cache.*;

public class SessionCache {
    record Session(int user, byte[] state) {}

    static Cache<Integer, Session> sessions;

    public static void main(String[] args) {
        CacheBuilder<Object, Object> builder = CacheBuilder.newBuilder();
        sessions = (args[0].equals("bounded") ? builder.maximumSize(20) : builder).build();
        for (int user = 0; user < 10_000; user++) sessions.put(user, new Session(user, new byte[4000]));
    }
}
