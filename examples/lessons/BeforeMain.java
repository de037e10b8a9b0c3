public class BeforeMain {
    static {
        System.out.println("the static initialiser");
    }

    public static void main(String[] args) {
        System.out.println("main");
    }
}
