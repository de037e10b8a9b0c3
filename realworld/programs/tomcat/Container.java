import java.io.File;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.util.logging.*;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.scan.StandardJarScanner;

/** Serves the applications in the folders `older` and `newer`, and redeploys one. */
public class Container {
    static final Tomcat tomcat = new Tomcat();

    static Context deploy(String name) {
        Context context = tomcat.addWebapp("/" + name, new File(name).getAbsolutePath());
        ((StandardJarScanner) context.getJarScanner()).setScanClassPath(false);
        return context;
    }

    static void get(String path) throws Exception {
        try (var in = URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + path).toURL().openStream()) {
            System.out.println(path + ": " + new String(in.readAllBytes()).strip());
        }
    }

    public static void main(String[] args) throws Exception {
        Logger.getLogger("").setLevel(Level.SEVERE);
        tomcat.setBaseDir("base");
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context older = deploy("older");
        deploy("newer");
        tomcat.start();
        for (String path : new String[] {"/older/version", "/newer/version", "/older/version", "/older/table.jsp?n=21"}) {
            get(path);
        }

        var servlet = new WeakReference<>(older.getLoader().getClassLoader().loadClass("VersionServlet"));
        older.reload();
        get("/older/version");
        for (int attempt = 0; attempt < 20 && servlet.get() != null; attempt++) {
            System.gc();
            Thread.sleep(100);
        }
        System.out.println("old classes unloaded: " + (servlet.get() == null));
        tomcat.stop();
        tomcat.destroy();
    }
}
