public class Frame {
    static long area(int width, int height) {
        long area = width * (height + 1);
        return area;
    }

    public static void main(String[] args) {
        System.out.println(area(6, 3));
    }
}
