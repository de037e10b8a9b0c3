package shop;

import java.util.List;

public record Basket(List<Integer> prices) {
    public int total() {
        return prices.stream().reduce(0, Math::addExact);
    }
}
