import static com.sun.jdi.request.EventRequest.*;

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

/** Attaches through JDI, plays one of `Ide`'s scenarios, and runs the program to its end. Arguments: SCENARIO PORT */
public class Driver {
    static VirtualMachine vm;
    static EventRequestManager requests;
    static EventSet events;
    static ThreadReference thread;

    public static void main(String[] args) throws Exception {
        var connector = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(each -> each.name().endsWith("SocketAttach")).findAny().get();
        var settings = connector.defaultArguments();
        settings.get("hostname").setValue("127.0.0.1");
        settings.get("port").setValue(args[1]);
        vm = connector.attach(settings);
        requests = vm.eventRequestManager();
        events = vm.eventQueue().remove();
        Ide.class.getDeclaredMethod(args[0]).invoke(null);
        try {
            for (; ; events = vm.eventQueue().remove()) {
                events.resume();
            }
        } catch (VMDisconnectedException e) {
            show("the program has ended");
        }
    }

    static void runTo(String className, String methodName) throws Exception {
        if (vm.classesByName(className).isEmpty()) {
            enable(requests.createClassPrepareRequest(), SUSPEND_ALL, request -> request.addClassFilter(className));
            requests.deleteEventRequest(next(ClassPrepareEvent.class).request());
        }
        stopIn(type(className), methodName);
        requests.deleteEventRequest(next(BreakpointEvent.class).request());
    }

    static void stopIn(ReferenceType type, String methodName) {
        requests.createBreakpointRequest(method(type, methodName).location()).enable();
    }

    static <R extends EventRequest> R enable(R request, int policy, Consumer<R> filters) {
        request.setSuspendPolicy(policy);
        filters.accept(request);
        request.enable();
        return request;
    }

    /** Resumes what the last events suspended, and takes the first of the next ones. */
    static <E extends Event> E next(Class<E> kind) throws Exception {
        events.resume();
        events = vm.eventQueue().remove();
        Event event = events.eventIterator().next();
        if (event instanceof LocatableEvent located) {
            thread = located.thread();
        }
        return kind.cast(event);
    }

    static ReferenceType type(String name) {
        return vm.classesByName(name).get(0);
    }

    static Method method(ReferenceType type, String name) {
        return type.methodsByName(name).get(0);
    }

    static StackFrame top() throws Exception {
        return thread.frame(0);
    }

    static Value variable(String name) throws Exception {
        return top().getValue(top().visibleVariableByName(name));
    }

    static Value call(ObjectReference target, String name) throws Exception {
        return target.invokeMethod(thread, method(target.referenceType(), name), List.of(), 0);
    }

    static Value load(String name, ClassLoaderReference loader) throws Exception {
        ClassType classes = (ClassType) type("java.lang.Class");
        String signature = "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;";
        List<Value> arguments = List.of(vm.mirrorOf(name), vm.mirrorOf(true), loader);
        return classes.invokeMethod(thread, classes.concreteMethodByName("forName", signature), arguments, 0);
    }

    static <T> List<T> sorted(List<T> items) {
        return items.stream().sorted(Comparator.comparing(String::valueOf)).toList();
    }

    static void attempt(Callable<Object> action) {
        try {
            show(action.call());
        } catch (Exception e) {
            show(e.getClass().getSimpleName());
        }
    }

    static void show(Object... parts) {
        String line = String.join(" ", Arrays.stream(parts).map(String::valueOf).toList());
        System.out.println(line.replaceAll("id=\\d+", "id"));
    }
}
