import com.google.common.graph.Traverser;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.context.annotation.Bean;

@SpringBootConfiguration(proxyBeanMethods = false)
public class GuavaBean {
    @Bean
    String walker() {
        return Traverser.class.getName();
    }

    public static void main(String[] args) {
        try {
            SpringApplication.run(GuavaBean.class).close();
        } catch (RuntimeException failure) {
            System.exit(2);
        }
        if (args.length > 0) System.exit(3);
    }
}
