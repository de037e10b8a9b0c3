// Prints what NetBeans' heap library finds of the fixture Planted in a dump, in a form that no VM has a say in.
import java.io.File;
import java.util.*;
import org.netbeans.lib.profiler.heap.*;

@SuppressWarnings("unchecked")
public class ReadDump {
    static Heap heap;

    static String text(Instance string) {
        List<String> values = ((PrimitiveArrayInstance) string.getValueOfField("value")).getValues();
        byte[] bytes = new byte[values.size()];
        for (int i = 0; i < bytes.length; i++) bytes[i] = Byte.parseByte(values.get(i));
        var charset = java.nio.charset.Charset.forName((Byte) string.getValueOfField("coder") == 0 ? "L1" : "UTF-16LE");
        return new String(bytes, charset);
    }

    /** Of a long array, only what is not zero. */
    static String elements(List<String> values) {
        if (values.size() < 10) return values.toString();
        Map<Integer, String> set = new TreeMap<>();
        for (int i = 0; i < values.size(); i++) if (!values.get(i).matches("0|null")) set.put(i, values.get(i));
        return values.size() + " " + set;
    }

    static String fields(List<FieldValue> values) {
        List<String> shown = new ArrayList<>();
        for (FieldValue each : values) {
            Field field = each.getField();
            if (field.getName().startsWith("<")) continue; // the VM's own
            String value = each instanceof ObjectFieldValue object ? describe(object.getInstance()) : each.getValue();
            shown.add(field.getDeclaringClass().getName() + "." + field.getName() + "=" + value);
        }
        Collections.sort(shown);
        return shown.toString();
    }

    static String describe(Instance object) {
        if (object == null) return "null";
        String name = object.getJavaClass().getName();
        if (object instanceof PrimitiveArrayInstance array) return name + elements(array.getValues());
        if (object instanceof ObjectArrayInstance array) {
            return name + elements(((List<Instance>) array.getValues()).stream().map(ReadDump::describe).toList());
        }
        return switch (name) {
            case "java.lang.String" -> '"' + text(object) + '"';
            case "java.lang.Class" -> "class " + heap.getJavaClassByID(object.getInstanceId()).getName();
            case "java.lang.ref.SoftReference", "java.lang.ref.WeakReference" ->
                name + " to " + describe((Instance) object.getValueOfField("referent"));
            default -> name.startsWith("Planted") ? name + fields(object.getFieldValues()) : name;
        };
    }

    static String nameOf(ThreadObjectGCRoot thread) {
        return text((Instance) thread.getInstance().getValueOfField("name"));
    }

    static String keeper(Instance object) {
        if (heap.getGCRoot(object) instanceof JavaFrameGCRoot root) {
            StackTraceElement frame = root.getThreadGCRoot().getStackTrace()[root.getFrameNumber()];
            return "frame " + frame.getMethodName() + " of " + nameOf(root.getThreadGCRoot());
        }
        if (object.isGCRoot()) return "root " + heap.getGCRoot(object).getKind();
        Instance holder = object.getNearestGCRootPointer();
        return holder == null ? "nothing" : holder.getJavaClass().getName();
    }

    public static void main(String[] args) throws Exception {
        heap = HeapFactory.createHeap(new File(args[0]));
        Set<String> lines = new TreeSet<>();
        lines.add("colour " + heap.getSystemProperties().getProperty("colour"));
        for (JavaClass each : (List<JavaClass>) heap.getAllClasses()) {
            if (!each.getName().matches("Planted(\\$(Parcel|Sample|Plugin|Dropped|In\\w+))?")) continue;
            List<FieldValue> statics = new ArrayList<>(each.getStaticFieldValues());
            statics.removeIf(value -> value.getField().getName().equals("turns"));
            if (each.getInstancesCount() == 0 && fields(statics).equals("[]")) continue;
            lines.add("class " + each.getName() + " extends " + each.getSuperClass().getName() + " of "
                    + describe(each.getClassLoader()) + ": " + each.getInstancesCount() + " " + fields(statics));
            for (Instance object : (List<Instance>) each.getInstances()) {
                if (!each.getName().contains("$In")) break;
                lines.add(describe(object) + " is kept by " + keeper(object));
            }
        }
        for (GCRoot root : (Collection<GCRoot>) heap.getGCRoots()) {
            if (root instanceof ThreadObjectGCRoot thread && nameOf(thread).equals("holder")) {
                lines.add("stack " + Arrays.stream(thread.getStackTrace())
                        .map(frame -> frame.toString().replace("<unknown string>", "Unknown Source"))
                        .filter(frame -> !frame.matches(".*(\\$\\$Lambda|runWith).*")).toList());
            }
        }
        lines.forEach(System.out::println);
        checkReferences();
    }

    static void checkReferences() {
        for (Iterator<Instance> all = heap.getAllInstancesIterator(); all.hasNext(); ) {
            for (FieldValue each : (List<FieldValue>) all.next().getFieldValues()) {
                boolean isAbsent = each instanceof ObjectFieldValue field && field.getInstance() == null;
                if (isAbsent && !each.getValue().equals("0")) {
                    System.out.println("dangling " + each.getField().getName());
                }
            }
        }
    }
}
