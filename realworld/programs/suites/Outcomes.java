import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Set;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.*;

/** Runs the tests of a jar whose class names match a pattern, and writes each one's outcome to outcomes.txt. */
public class Outcomes {
    public static void main(String[] args) throws Exception {
        try (PrintStream out = new PrintStream("outcomes.txt")) {
            var request = LauncherDiscoveryRequestBuilder.request()
                    .selectors(DiscoverySelectors.selectClasspathRoots(Set.of(Path.of(args[0]))))
                    .filters(ClassNameFilter.includeClassNamePatterns(args[1]))
                    .build();
            LauncherFactory.create().execute(request, new TestExecutionListener() {
                @Override
                public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                    if (test.isTest()) out.println(test.getUniqueId() + " " + result.getStatus());
                    result.getThrowable().ifPresent(cause -> System.out.println(test.getUniqueId() + " " + cause));
                }
            });
        }
        System.exit(0); // some tests leave threads behind
    }
}
