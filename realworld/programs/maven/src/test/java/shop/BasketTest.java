package shop;

import static org.junit.jupiter.api.Assertions.*;

import java.util.List;
import org.junit.jupiter.api.Test;

class BasketTest {
    @Test
    void addsPrices() {
        assertEquals(6, new Basket(List.of(1, 2, 3)).total());
    }

    @Test
    void refusesOverflow() {
        assertThrows(ArithmeticException.class, new Basket(List.of(Integer.MAX_VALUE, 1))::total);
    }
}
