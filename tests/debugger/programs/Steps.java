import java.util.List;
import java.util.function.IntSupplier;

/** Calls, throws and initialisers to step through. */
public class Steps {
    static class Table {
        static int size = square(3); // @initialiser
        static int more = size + 1; // @more
    }

    static int square(int side) {
        int area = side * side; // @square
        return area; // @area
    }

    static int factorial(int number) {
        if (number < 2) { // @test
            return 1;
        }
        int rest = factorial(number - 1); // @recurse
        return number * rest; // @product
    }

    static void fail() {
        throw new IllegalStateException("planted"); // @throw
    }

    static void cleanUp(int[] count) {
        try {
            fail(); // @doomed
        } finally {
            count[0]++; // @finally
        }
    }

    static void calls() {
        int first = square(2); // @first
        int second = square(first) + square(1); // @second
        int third = factorial(3); // @third
        for (int turn = 0; turn < 2; turn++) { // @for
            third += turn; // @body
        }
        System.out.println(second + third); // @print
    }

    static void throwing() {
        int[] count = {0};
        for (int turn = 0; turn < 3; turn++) {
            try {
                cleanUp(count); // @try
            } catch (IllegalStateException e) { count[0] += 10; } // @catch
        }
        System.out.println(count[0]);
    }

    static void indirect() {
        int size = Table.size; // @table
        IntSupplier supplier = () -> square(size); // @supplier
        int area = supplier.getAsInt(); // @get
        List.of(1, 2).forEach(each -> { // @each
            square(each); // @callback
        });
        System.out.println(area); // @done
    }

    public static void main(String[] args) {
        calls();
        throwing();
        indirect();
    }
}
