public class Construction {
    public static void main(String[] args) {
        Square square = new Square();
        System.out.println(square.sidesAtFirst);
        System.out.println(square.sides);
    }
}

abstract class Shape {
    int sidesAtFirst;

    Shape() {
        sidesAtFirst = countSides();
    }

    abstract int countSides();
}

class Square extends Shape {
    int sides = 4;

    Square() {
        super();
    }

    int countSides() {
        return sides;
    }
}
