import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.helpers.NOPLogger;

/** A plugin that prefers the jars which it is given to its host's. */
public class LoggingPlugin {
    public static class Plugin implements Runnable {
        public void run() {
            Logger own = NOPLogger.NOP_LOGGER;
            System.out.println(hostLogger().getName() + own.getName());
        }
    }

    public static Logger hostLogger() {
        return NOPLogger.NOP_LOGGER;
    }

    public static void main(String[] args) throws Exception {
        URL[] places = new URL[args.length];
        for (int i = 0; i < args.length; i++) places[i] = Path.of(args[i]).toUri().toURL();
        ClassLoader plugins = new URLClassLoader("plugins", places, LoggingPlugin.class.getClassLoader()) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                try {
                    Class<?> known = findLoadedClass(name);
                    if (!name.equals("LoggingPlugin")) return known != null ? known : findClass(name);
                } catch (ClassNotFoundException missed) {
                    // the host's, then
                }
                return super.loadClass(name, resolve);
            }
        };
        hostLogger().info("starting");
        ((Runnable) plugins.loadClass("LoggingPlugin$Plugin").getConstructor().newInstance()).run();
    }
}
