import java.net.URL;
import java.net.URLClassLoader;

public class Delegation {
    public static void main(String[] args) throws Exception {
        URL[] here = {Delegation.class.getProtectionDomain().getCodeSource().getLocation()};
        ClassLoader child = new URLClassLoader("child", here, ClassLoader.getSystemClassLoader());
        ClassLoader stranger = new URLClassLoader("stranger", here, ClassLoader.getPlatformClassLoader());

        Class<?> first = child.loadClass("Twin");
        Class<?> second = stranger.loadClass("Twin");
        System.out.println(first == Twin.class);
        System.out.println(second == Twin.class);
    }
}

class Twin {}
