import org.slf4j.LoggerFactory;

public class LogLine {
    public static void main(String[] args) {
        LoggerFactory.getLogger(LogLine.class).warn("The line was logged");
    }
}
