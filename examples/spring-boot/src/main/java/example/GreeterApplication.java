package example;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.*;

@SpringBootApplication
@RestController
public class GreeterApplication {
    record Greeting(long id, String text) {}

    record Addition(List<Integer> terms) {}

    record Total(int sum) {}

    private final AtomicLong greetings = new AtomicLong();

    @GetMapping("/greeting")
    Greeting greet(@RequestParam(defaultValue = "World") String name) {
        return new Greeting(greetings.incrementAndGet(), "Hello, " + name + "!");
    }

    @PostMapping("/sum")
    Total add(@RequestBody Addition addition) {
        return new Total(addition.terms().stream().mapToInt(Integer::intValue).sum());
    }

    public static void main(String[] args) {
        SpringApplication.run(GreeterApplication.class, args);
    }
}
