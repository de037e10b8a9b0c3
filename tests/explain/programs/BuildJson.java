import jakarta.json.Json;
import jakarta.json.JsonException;

public class BuildJson {
    public static void main(String[] args) {
        try {
            System.out.println(Json.createObjectBuilder().add("answer", 42).build());
        } catch (JsonException hidden) {
            System.out.println("JSON is not available");
        }
    }
}
