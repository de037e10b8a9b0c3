import static org.junit.jupiter.api.Assertions.*;
import static org.mockito.Mockito.*;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.LoggerFactory;

class CheckoutTest {
    public record Item(String name, int cents, List<String> tags) {}

    interface Gateway { boolean charge(int cents); }

    static final class Prices {
        int of(String name) { return 100; }

        static int tax(int cents) { return cents / 5; }
    }

    @Test
    void mocksAnInterface() {
        Gateway gateway = mock(Gateway.class);
        when(gateway.charge(anyInt())).thenReturn(true).thenThrow(new IllegalStateException());
        assertTrue(gateway.charge(5));
        assertThrows(IllegalStateException.class, () -> gateway.charge(6));
        verify(gateway).charge(5);
    }

    @Test
    void mocksAFinalClassAndAStaticMethod() {
        assertEquals(20, Prices.tax(100));
        Prices prices = mock(Prices.class);
        when(prices.of("tea")).thenReturn(7);
        assertEquals(7, prices.of("tea"));
        assertEquals(100, new Prices().of("tea"));
        try (var statics = mockStatic(Prices.class)) {
            statics.when(() -> Prices.tax(100)).thenReturn(1);
            assertEquals(1, Prices.tax(100));
        }
        assertEquals(20, Prices.tax(100));
    }

    @Test
    void spiesOnALibraryClass() {
        List<String> names = spy(new ArrayList<>());
        names.add("one");
        doReturn(9).when(names).size();
        assertEquals(9, names.size());
        verify(names).add("one");
    }

    @ParameterizedTest
    @CsvSource({"tea, 350", "café, 0"})
    void roundTripsJson(String name, int cents) throws Exception {
        ObjectMapper mapper = new ObjectMapper();
        Item item = new Item(name, cents, List.of("hot"));
        assertEquals(item, mapper.readValue(mapper.writeValueAsString(item), Item.class));
    }

    @Test
    void logs() {
        Logger logger = (Logger) LoggerFactory.getLogger("checkout");
        ListAppender<ILoggingEvent> events = new ListAppender<>();
        events.start();
        logger.setAdditive(false);
        logger.addAppender(events);
        logger.info("{} items", 3);
        assertEquals("3 items", events.list.get(0).getFormattedMessage());
    }
}
