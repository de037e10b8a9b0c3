import java.util.*;
import java.io.File;

public class Stock {
    private final Map<String,Integer> counts=new TreeMap<>();

    public Stock add(String name,int count){ counts.merge(name,count,Integer::sum); return this; }

    int total() {
        int unused = 3, sum = 0;
        for (int count : counts.values()) if (count > 0) sum += count;
        try { return 100 / sum; } catch (ArithmeticException e) { }
        return 0;
    }

    public static void main(String[] args) {
        System.out.println(new Stock().add("nut", 4).add("bolt", 1).total());
    }
}
