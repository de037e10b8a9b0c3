import java.util.*;
import java.util.function.IntUnaryOperator;

/** Places for breakpoints. */
public class Stops {
    static class Box {
        static final List<Box> ALL = new ArrayList<>(); // @initialiser

        Box() {
            ALL.add(this); // @constructor
        }
    }

    interface Named {
        default String name() {
            return "named"; // @default
        }
    }

    static int twice(int number) {
        return number * 2; // @int
    }

    static String twice(String text) {
        return text + text; // @text
    }

    static int library(String word, int number) {
        int hash = word.hashCode(); // @library
        int most = Math.max(number, 7);
        return Objects.requireNonNullElse(null, hash + most);
    }

    public static void main(String[] args) {
        int sum = 0; // @start
        for (int turn = 0; turn < 3; turn++) {
            sum += twice(turn); // @loop
        }
        new Box();
        int base = sum;
        IntUnaryOperator shift = number -> {
            return number + base; // @lambda
        };
        String words = twice(new Named() {}.name());
        sum = shift.applyAsInt(10) + library("first", 1); // the library's classes are resolved from here on
        sum += library("second", 40); // @again
        System.out.println(words + " " + sum);
    }
}
