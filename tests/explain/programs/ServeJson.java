import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;

/** Starts a Vert.x server on loopback, prints what it would serve, and ends. */
public class ServeJson {
    public static void main(String[] args) {
        Vertx vertx = Vertx.vertx();
        JsonObject greeting = new JsonObject("{\"greeting\": \"hello\"}");
        Router router = Router.router(vertx);
        router.get("/").handler(context -> context.json(greeting));
        vertx.createHttpServer().requestHandler(router).listen(0, "127.0.0.1").onComplete(result -> {
            System.out.println(result.succeeded() ? greeting.encode() : result.cause());
            vertx.close();
        });
    }
}
