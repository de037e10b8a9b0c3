import com.google.gson.Gson;
import java.time.LocalDate;

public class WriteDate {
    public static void main(String[] args) {
        System.out.println(new Gson().toJson(LocalDate.of(2020, 1, 2)));
    }
}
