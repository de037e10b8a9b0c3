public class Preparation {
    public static void main(String[] args) {
        System.out.println(Settings.early);
        System.out.println(Settings.late);
    }
}

class Settings {
    static final int LIMIT = 100;
    static int early = twiceTheSize();
    static int size = 5;
    static int late = twiceTheSize();

    static int twiceTheSize() {
        return 2 * size;
    }
}
