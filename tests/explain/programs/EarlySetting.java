import org.apache.commons.lang3.SystemUtils;

/** Sets a property that Commons Lang reads once. With an argument, a harmless-looking check has read it before. */
public class EarlySetting {
    static boolean isSupported() {
        return !SystemUtils.IS_OS_WINDOWS;
    }

    public static void main(String[] args) {
        if (args.length > 0 && !isSupported()) return;
        System.setProperty("user.name", "service");
        System.out.println(SystemUtils.USER_NAME);
    }
}
