import org.apache.commons.lang3.StringUtils;

/** Needs Commons Lang 3.5 or later. */
public class Shorten {
    public static void main(String[] args) {
        System.out.println(StringUtils.truncate("abcdef", 3));
    }
}
