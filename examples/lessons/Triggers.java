public class Triggers {
    public static void main(String[] args) {
        System.out.println(Constant.ANSWER);
        System.out.println(new Element[3].length);
        System.out.println(Literal.class.getName());
        System.out.println(Child.inherited);
        new Created();
    }
}

class Constant {
    static final int ANSWER = 42;
    static { System.out.println("Constant is initialised"); }
}

class Element {
    static { System.out.println("Element is initialised"); }
}

class Literal {
    static { System.out.println("Literal is initialised"); }
}

class Parent {
    static int inherited = 7;
    static { System.out.println("Parent is initialised"); }
}

class Child extends Parent {
    static { System.out.println("Child is initialised"); }
}

class Created {
    static { System.out.println("Created is initialised"); }
}
