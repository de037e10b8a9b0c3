// Deploys and closes an application whose JDBC driver registers itself. With "tidy" the driver is deregistered first.
import java.io.File;
import java.net.*;

public class Redeployer {
    static void deploy(URL[] jars, boolean tidy) throws Exception {
        try (URLClassLoader loader = new URLClassLoader("webapp", jars, ClassLoader.getPlatformClassLoader())) {
            Class<?> driver = Class.forName("org.h2.Driver", true, loader);
            if (tidy) driver.getMethod("unload").invoke(null);
        }
    }

    public static void main(String[] args) throws Exception {
        deploy(new URL[] {new File(args[1]).toURI().toURL()}, args[0].equals("tidy"));
    }
}
