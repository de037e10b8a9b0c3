// A million objects in one of several shapes, which stay reachable to the end.
import java.util.*;

public class Crowds {
    static final int OBJECTS = 1_000_000, EDGES = 8;

    static class Link {
        Link next;
    }

    static class Vertex {
        final Vertex[] neighbours = new Vertex[EDGES];
    }

    static Object kept, alsoKept;

    static Object chain() {
        Link head = null;
        for (int i = 0; i < OBJECTS; i++) {
            Link link = new Link();
            link.next = head;
            head = link;
        }
        return head;
    }

    static Object map() {
        Map<String, Long> map = new HashMap<>();
        for (long i = 0; i < OBJECTS / 4; i++) map.put("key " + i, i);
        return map;
    }

    static Object graph() {
        Random random = new Random(1);
        Vertex[] all = new Vertex[OBJECTS / 2];
        Arrays.setAll(all, i -> new Vertex());
        for (Vertex vertex : all) Arrays.setAll(vertex.neighbours, i -> all[random.nextInt(all.length)]);
        return all[0];
    }

    static <T extends Collection<Object>> T filled(T collection, int count) {
        for (int i = 0; i < count; i++) collection.add(new Object());
        return collection;
    }

    public static void main(String[] args) {
        kept = switch (args[0]) {
            case "chain" -> chain();
            case "list" -> filled(new LinkedList<>(), OBJECTS / 2);
            case "map" -> map();
            case "graph" -> graph();
            case "shared" -> {
                List<Object> list = filled(new ArrayList<>(), OBJECTS);
                alsoKept = list.toArray();
                yield list;
            }
            default -> throw new IllegalArgumentException(args[0]);
        };
    }
}
