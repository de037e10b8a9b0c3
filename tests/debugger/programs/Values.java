import java.util.*;

/** Variables, fields and elements of every type, and methods for expressions to call. */
public class Values {
    static class Base {
        protected long serial = 1L << 40;

        String describe() {
            return "base";
        }
    }

    static class Account extends Base {
        static int opened;
        static final String BANK = "Zoë's 😀";
        private int balance = 5;
        double rate = 0.25;
        boolean isOpen = true;
        char grade = 'b';
        byte flags = -2;
        short branch = 300;
        float fee = 1.5f;
        Account next;

        Account() {
            opened++; // @opened
        }

        int deposit(int amount) {
            balance += amount; // @deposit
            return balance; // @balance
        }

        @Override
        String describe() {
            return "account of " + balance;
        }
    }

    static int calls;

    static double mix(boolean z, byte b, char c, short s, int i, long j, float f, double d) {
        calls++;
        return z ? b + c + s + i + j + f + d : 0;
    }

    static int fail(String why) {
        throw new IllegalStateException(why);
    }

    static String inspect(Account account, int count) {
        boolean z = true;
        byte b = -128;
        char c = 'é';
        short s = -300;
        long j = Long.MIN_VALUE + 1;
        float f = 0.1f;
        double d = -1e300;
        String text = "tea", nothing = null;
        int[] numbers = {1, 2, 3};
        boolean[] truths = {true, false};
        double[][] grid = {{0.5}, {1.5, 2.5}};
        String[] words = {"a", null};
        List<String> list = new ArrayList<>(List.of("x"));
        return z + " " + b + " " + c + " " + s + " " + count + " " + j + " " + f + " " + d + " " + text // @inspect
                + " " + nothing + Arrays.toString(numbers) + truths[1] + grid[1][0] + words[1] + list;
    }

    public static void main(String[] args) {
        Account account = new Account(); // @start
        int outer = 1;
        String label = "before";
        int early = outer + inspect(account, 3).transform(Values::print);
        account.deposit(10);
        System.out.println(early + " " + outer + " " + label + " " + account.describe() + " " + account.rate);
        System.out.println("opened " + Account.opened + ", calls " + calls);
    }

    static int print(String text) {
        System.out.println(text);
        return 0;
    }
}
