public class Dispatch {
    public static void main(String[] args) {
        Animal[] animals = {new Dog(), new Fish()};
        for (Animal animal : animals) {
            System.out.println(ask(animal));
        }
    }

    static String ask(Animal animal) {
        return animal.sound();
    }
}

class Animal {
    String sound() { return "silence"; }
}

class Dog extends Animal {
    String sound() { return "woof"; }
}

class Fish extends Animal {}
