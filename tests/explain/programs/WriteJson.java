import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Map;

/** Like many a tool, it reports any failure in its own words. */
public class WriteJson {
    static int run() {
        try {
            System.out.println(new ObjectMapper().writeValueAsString(Map.of("a", 1)));
            return 0;
        } catch (Throwable failure) {
            System.err.println("Something went wrong");
            return 1;
        }
    }

    public static void main(String[] args) {
        System.exit(run());
    }
}
