import java.util.List;
import lombok.Builder;
import lombok.Singular;
import lombok.SneakyThrows;
import lombok.Value;
import lombok.With;
import lombok.extern.java.Log;

@Log
public class Orders {
    @Value
    @With
    @Builder
    static class Order {
        String customer;
        @Singular List<Integer> prices;
    }

    @SneakyThrows
    public static void main(String[] args) {
        Order order = Order.builder().customer("first").price(3).price(4).build();
        System.out.println(order + " " + order.withCustomer("second").equals(order) + " " + log.getName());
        System.out.println(Order.class.getMethod("getPrices").invoke(order));
    }
}
