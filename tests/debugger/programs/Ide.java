import static com.sun.jdi.request.EventRequest.*;

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;

/** Scenarios that debug `Shop` as IDEs do, and print what they see. */
public class Ide extends Driver {
    static void classEvents() throws Exception {
        for (String pattern : List.of("Shop", "Shop$*", "*Shelf")) {
            enable(requests.createClassPrepareRequest(), SUSPEND_EVENT_THREAD, request -> {
                request.addClassFilter(pattern);
                request.addClassExclusionFilter("Shop$$*");
                request.addClassExclusionFilter("*Size");
            });
        }
        for (String name = ""; !name.equals("Shop$Guest"); ) {
            ClassPrepareEvent event = next(ClassPrepareEvent.class);
            ReferenceType type = event.referenceType();
            name = type.name();
            show(name, events.size() + " events", event.thread().name(), "initialised " + type.isInitialized(),
                    type.classLoader(), type.sourceName(), type.allLineLocations().size());
        }
        requests.deleteEventRequests(requests.classPrepareRequests());
        ReferenceType guest = type("Shop$Guest");
        show(guest.classLoader().definedClasses(), guest.classLoader().visibleClasses().contains(guest));
        stopIn(guest, "visit");
        show(next(BreakpointEvent.class).location(), thread.frame(thread.frameCount() - 1).location());
    }

    static void unloading() throws Exception {
        runTo("Shop", "host");
        ((ClassType) type("Shop")).setValue(type("Shop").fieldByName("awaitsUnloading"), vm.mirrorOf(true));
        enable(requests.createClassUnloadRequest(), SUSPEND_NONE, request -> request.addClassFilter("Shop$G*"));
        enable(requests.createVMDeathRequest(), SUSPEND_ALL, request -> {});
        show("unloaded", next(ClassUnloadEvent.class).className());
        show(next(VMDeathEvent.class));
    }

    static void types() throws Exception {
        runTo("Shop$Shelf", "add");
        ClassType shelf = (ClassType) type("Shop$Shelf");
        show(shelf.genericSignature(), shelf.superclass(), shelf.interfaces(), shelf.modifiers(), shelf.isStatic());
        show(shelf.majorVersion(), shelf.availableStrata(), shelf.sourcePaths(null), shelf.module().name());
        show(shelf.constantPoolCount(), shelf.constantPool().length, shelf.classObject().reflectedType());
        shelf.fields().forEach(field -> show(field, field.signature(), field.genericSignature(), field.isFinal()));
        for (Method method : sorted(shelf.methods())) {
            show(method, method.genericSignature(), method.modifiers(), method.allLineLocations());
            show(method.bytecodes().length, method.arguments());
        }
        for (LocalVariable each : method(shelf, "add").variables()) {
            show(each.name(), each.signature(), each.genericSignature(), each.isArgument(), each.isVisible(top()));
        }
        show(sorted(type("Shop").nestedTypes().stream().filter(each -> !each.name().contains("$$")).toList()));
        show(((InterfaceType) type("Shop$Priced")).implementors(), ((ClassType) type("Shop$Size")).isEnum());
        type("Shop$Size").fields().forEach(each -> show(each, each.isEnumConstant(), each.isSynthetic()));
        ReferenceType string = type("java.lang.String"), longs = type("long[]");
        show(string.module().name(), string.classLoader(), longs.signature(), ((ArrayType) longs).componentType());
        show(method(type("java.lang.Object"), "hashCode").location().codeIndex());
        attempt(() -> method(type("java.lang.Object"), "hashCode").variables());
        attempt(shelf::sourceDebugExtension);
        attempt(longs::sourceName);
        show(vm.allClasses().containsAll(List.of(string, longs, shelf)), vm.allModules().contains(string.module()));
        show(thread.threadGroup().name(), thread.threadGroup().parent().name(), vm.topLevelThreadGroups());
        show(top().thisObject(), top().getArgumentValues(), thread.isAtBreakpoint(), thread.status());
    }

    static void values() throws Exception {
        runTo("Shop", "open");
        ObjectReference item = (ObjectReference) variable("item");
        ArrayReference takings = (ArrayReference) variable("takings");
        show(new TreeMap<>(item.getValues(item.referenceType().fields())), takings.getValues(1, 2));
        takings.setValues(2, List.of(vm.mirrorOf(30L), vm.mirrorOf(40L)), 0, 2);
        ArrayReference made = ((ArrayType) type("java.lang.String[]")).newInstance(2);
        made.disableCollection();
        made.setValue(1, vm.mirrorOf("\0 é 😀"));
        show(made.getValue(0), ((StringReference) made.getValue(1)).value().chars().boxed().toList());
        show(variable("item").equals(item), variable("size").type());
        ReferenceType shop = type("Shop");
        ObjectReference garbage = (ObjectReference) shop.getValue(shop.fieldByName("garbage"));
        item.disableCollection();
        runTo("Shop", "close");
        show("collected", garbage.isCollected(), item.isCollected(), made.isCollected());
        attempt(() -> garbage.getValue(garbage.referenceType().fieldByName("name")));
        show(item.getValue(item.referenceType().fieldByName("name")));
    }

    static void calls() throws Exception {
        runTo("Shop$Shelf", "add");
        ObjectReference shelf = top().thisObject();
        StackFrame stale = top();
        InterfaceType priced = (InterfaceType) type("Shop$Priced");
        ClassType shop = (ClassType) type("Shop"), item = (ClassType) type("Shop$Item");
        for (int options : new int[] {0, ObjectReference.INVOKE_SINGLE_THREADED, ObjectReference.INVOKE_NONVIRTUAL}) {
            show(shelf.invokeMethod(thread, method(priced, "label"), List.of(), options), thread.suspendCount());
        }
        attempt(stale::thisObject);
        show(priced.invokeMethod(thread, method(priced, "taxed"), List.of(vm.mirrorOf(100)), 0));
        for (String name : List.of("truth", "letter", "wide", "fraction", "array", "nothing", "close")) {
            show(name, shop.invokeMethod(thread, method(shop, name), List.of(), 0));
        }
        List<Value> components = List.of(vm.mirrorOf("jam"), vm.mirrorOf(3));
        ObjectReference jam = item.newInstance(thread, method(item, "<init>"), components, 0);
        show(call(jam, "toString"), call(jam, "getClass"));

        // An evaluator loads the classes that it needs, and hears of them meanwhile.
        enable(requests.createClassPrepareRequest(), SUSPEND_EVENT_THREAD, request -> request.addClassFilter("*Guest"));
        stopIn(shop, "wide");
        Thread listener = new Thread(() -> attempt(() -> {
            for (int count = 0; count < 2; count++) {
                EventSet inner = vm.eventQueue().remove();
                show("during a call:", inner.eventIterator().next().getClass().getSimpleName());
                inner.resume();
            }
            return "resumed";
        }));
        listener.start();
        Value guest = load("Shop$Guest", shop.classLoader());
        Value wide = shop.invokeMethod(thread, method(shop, "wide"), List.of(), 0);
        listener.join();
        show(guest, wide, top().location());
        try {
            load("Absent", shop.classLoader());
        } catch (InvocationException e) {
            show(call(e.exception(), "toString"));
        }
        var other = vm.allThreads().stream().filter(each -> each.name().equals("Finalizer")).findAny().get();
        attempt(() -> shop.invokeMethod(other, method(shop, "truth"), List.of(), 0));
    }

    static void filters() throws Exception {
        runTo("Shop", "open");
        ReferenceType shop = type("Shop"), shelf = type("Shop$Shelf");
        ObjectReference bottom = (ObjectReference) shop.getValue(shop.fieldByName("BOTTOM"));
        enable(requests.createBreakpointRequest(method(shelf, "add").location()), SUSPEND_ALL, request -> {
            request.addInstanceFilter(bottom);
            request.addCountFilter(2);
        });
        next(BreakpointEvent.class);
        show("second of one instance", variable("good"));
        var watch = enable(requests.createModificationWatchpointRequest(shelf.fieldByName("visits")), SUSPEND_ALL,
                request -> request.addInstanceFilter(bottom));
        for (int count = 0; count < 2; count++) {
            ModificationWatchpointEvent event = next(ModificationWatchpointEvent.class);
            show(event.object().equals(bottom), event.valueCurrent(), event.valueToBe(), event.location());
        }
        watch.disable();
        var exits = enable(requests.createMethodExitRequest(), SUSPEND_EVENT_THREAD, request -> {
            request.addThreadFilter(thread);
            request.addClassFilter(shop);
        });
        for (String name = ""; !name.equals("results"); ) {
            MethodExitEvent event = next(MethodExitEvent.class);
            show(name = event.method().name(), "returns", event.returnValue());
        }
        exits.disable();
        enable(requests.createBreakpointRequest(method(shop, "descend").location()), SUSPEND_ALL,
                request -> request.addCountFilter(301));
        next(BreakpointEvent.class);
        show(thread.frameCount(), thread.frames(299, 3).stream().map(frame -> frame.getArgumentValues()).toList());
    }

    static void threads() throws Exception {
        runTo("Shop", "results");
        ThreadReference main = thread;
        var starts = enable(requests.createThreadStartRequest(), SUSPEND_EVENT_THREAD, request -> {});
        Map<String, ThreadReference> clerks = new TreeMap<>();
        for (events.resume(); clerks.size() < 2; ) {
            ThreadReference started = ((ThreadStartEvent) vm.eventQueue().remove().eventIterator().next()).thread();
            if (started.name().matches("Ann|Bob")) {
                clerks.put(started.name(), started);
            } else {
                started.resume();
            }
        }
        starts.disable();
        ThreadReference ann = clerks.get("Ann"), bob = clerks.get("Bob");
        show(clerks.keySet(), ann.suspendCount(), main.isSuspended());
        attempt(main::frames);

        // A conditional breakpoint: both threads hit it, and the debugger evaluates in each.
        ClassType shop = (ClassType) type("Shop"), integer = (ClassType) type("java.lang.Integer");
        Method toText = integer.concreteMethodByName("toString", "(I)Ljava/lang/String;");
        BreakpointRequest sell = requests.createBreakpointRequest(method(shop, "sell").location());
        enable(sell, SUSPEND_EVENT_THREAD, request -> {});
        enable(requests.createThreadDeathRequest(), SUSPEND_EVENT_THREAD, request -> request.addThreadFilter(bob));
        clerks.values().forEach(ThreadReference::resume);
        Map<String, String> seen = new TreeMap<>();
        for (int count = 0; count < 41; count++) {
            EventSet set = vm.eventQueue().remove();
            if (set.eventIterator().next() instanceof BreakpointEvent hit) {
                List<Value> number = hit.thread().frame(0).getArgumentValues();
                Value text = integer.invokeMethod(hit.thread(), toText, number, ClassType.INVOKE_SINGLE_THREADED);
                seen.merge(hit.thread().name(), ((StringReference) text).value(), String::concat);
                set.resume();
            } else {
                events = set; // Bob's end, for which main waits
            }
        }
        show(seen, events.eventIterator().next());
        sell.disable();
        runTo("Shop", "close");
        show(bob.status(), vm.allThreads().contains(bob), shop.getValue(shop.fieldByName("sold")));
        vm.suspend();
        show(main.suspendCount());
        vm.resume();
    }

    static void stepFilters() throws Exception {
        runTo("Shop", "main");
        StepRequest step = requests.createStepRequest(thread, StepRequest.STEP_LINE, StepRequest.STEP_INTO);
        List<String> library = List.of("java.*", "jdk.*", "sun.*");
        enable(step, SUSPEND_EVENT_THREAD, request -> library.forEach(request::addClassExclusionFilter));
        for (String name = ""; !name.equals("truth"); ) {
            Location place = next(StepEvent.class).location();
            show(name = place.method().name(), place.lineNumber(), place.codeIndex(), thread.frameCount());
        }
    }
}
