class Greeter {
    int count;

    String greet(int turn) {
        int added = 100;
        count += added;
        return "new " + turn + " " + count;
    }
}

/** It has gained a field, so it cannot be swapped in. */
class Swap {
    int added;

    public static void main(String[] args) {}
}
