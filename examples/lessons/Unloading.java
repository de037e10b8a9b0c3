import java.net.URL;
import java.net.URLClassLoader;

public class Unloading {
    static Object kept;

    public static void main(String[] args) throws Exception {
        newPlugin("dropped");
        kept = newPlugin("kept");
        System.gc();
        System.out.println(kept.getClass().getClassLoader().getName());
    }

    static Object newPlugin(String loaderName) throws Exception {
        URL[] here = {Unloading.class.getProtectionDomain().getCodeSource().getLocation()};
        ClassLoader loader = new URLClassLoader(loaderName, here, null);
        return loader.loadClass("Unloading$Plugin").getConstructor().newInstance();
    }

    public static class Plugin {}
}
