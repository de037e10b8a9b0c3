/** The folder `changed` has another version of Greeter. */
public class Swap {
    public static void main(String[] args) {
        Greeter greeter = new Greeter();
        for (int turn = 0; turn < 3; turn++) {
            System.out.println(greeter.greet(turn)); // @call
        }
    }
}

class Greeter {
    int count;

    String greet(int turn) {
        count++;
        return "old " + turn + " " + count; // @old
    }
}
