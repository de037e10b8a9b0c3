/** Exceptions from `throw`, from the library, from a native and from the VM itself. */
public class Throws {
    static class Refusal extends RuntimeException {
        Refusal(String why) {
            super(why);
        }
    }

    static void refuse(String why) {
        throw new Refusal(why); // @refuse
    }

    static int provoke(int kind, int[] none, Object text) {
        switch (kind) {
            case 0: return 1 / kind; // @divide
            case 1: return none.length; // @null
            case 2: return (new int[1])[kind]; // @index
            case 3: return (Integer) text; // @cast
            case 4: return new int[-kind].length; // @negative
            case 5: return Integer.parseInt("x");
            default: System.arraycopy(text, 0, text, 0, 1);
        }
        return 0;
    }

    public static void main(String[] args) {
        try {
            refuse("first"); // @start
        } catch (Refusal e) {
            System.out.println(e.getMessage());
        }
        for (int kind = 0; kind < 7; kind++) {
            try {
                provoke(kind, null, "text");
            } catch (RuntimeException e) {
                System.out.println(e.getClass());
            }
        }
        try {
            refuse("second");
        } finally {
            System.out.println("finally"); // @finally
        }
    }
}
