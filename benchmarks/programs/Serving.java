import com.sun.net.httpserver.HttpServer;
import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;

/** Serves loopback HTTP requests to 50 clients, each on a new connection. Prints a table of what is held. */
public class Serving {
    static final int CLIENTS = 50;

    static long residentMegabytes() throws IOException {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(each -> each.startsWith("VmRSS")).findAny().orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
    }

    static boolean isEchoed(InetSocketAddress server, int number) throws IOException {
        try (Socket socket = new Socket(server.getAddress(), server.getPort())) {
            String request = "GET /" + number + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
            socket.getOutputStream().write(request.getBytes());
            return new String(socket.getInputStream().readAllBytes()).endsWith("\r\n\r\n/" + number);
        }
    }

    public static void main(String[] args) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 2 * CLIENTS);
        server.createContext("/", exchange -> {
            byte[] body = exchange.getRequestURI().getPath().getBytes();
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        ExecutorService workers = Executors.newFixedThreadPool(8), clients = Executors.newFixedThreadPool(CLIENTS);
        server.setExecutor(workers);
        server.start();
        System.out.println("| Requests | Answered | Resident MB | Open descriptors |\n|---|---|---|---|");
        try {
            for (int sent = 0, answered = 0, count = Integer.parseInt(args[0]); sent < count; ) {
                List<Callable<Boolean>> batch = new ArrayList<>();
                while (batch.size() < count / 5) {
                    int number = sent++;
                    batch.add(() -> isEchoed(server.getAddress(), number));
                }
                for (Future<Boolean> result : clients.invokeAll(batch, 10, TimeUnit.MINUTES)) if (result.get()) answered++;
                System.out.printf("| %d | %d | %d | %d |%n", sent, answered, residentMegabytes(),
                        new File("/proc/self/fd").list().length);
            }
        } finally {
            server.stop(0);
            workers.shutdownNow();
            clients.shutdownNow();
        }
    }
}
